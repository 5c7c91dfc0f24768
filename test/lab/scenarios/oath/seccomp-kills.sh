#!/bin/bash
# The doctor's trial read must not get a job killed that makes no such call itself.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
export OMPI_MCA_btl_vader_single_copy_mechanism=none
! on_5 || export OMPI_MCA_smsc=^cma
launch -np 2 "$RANK" "$(program deny.c)" kill "${APP[1]}" big
expect_status 0
expect_lines 2 'APP ok'
