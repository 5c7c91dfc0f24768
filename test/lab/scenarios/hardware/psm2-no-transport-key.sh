#!/bin/bash
# series: 5.0
# mpirun of 5.0 gives mtl psm2 no job key.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

placeholder_hfi1
export PSM2_DEVICES=self,shm
launch -np 2 --mca pml cm --mca mtl psm2 "${APP[@]}"
expect_failure
expect error psm2-no-transport-key 'the launcher gave none'
jq -r '.findings[0].fixes[0].paste[0]' reports/*.json >key
expect_fix_works

# The line to paste makes a key that works, and that no report holds.
# shellcheck source=/dev/null
. ./key
key=$(printenv OMPI_MCA_orte_precondition_transports)
in_each_rank "export OMPI_MCA_orte_precondition_transports=$key"
with_doctor "${LAST[@]}"
expect_status 0
expect_output pml=cm
! grep -qF "$key" reports/*.json || die "a report holds the job key"
