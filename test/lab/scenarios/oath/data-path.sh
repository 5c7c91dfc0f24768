#!/bin/bash
# Sends, receives, progress, collectives and puts all work while the doctor's code cannot be executed.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

ucx_everywhere
export OMPI_MCA_pml_doctor_timeout=0
sealed() {
    run_job "${HOSTS[@]}" -np 2 "$@" "$RANK" "$(program unusual.c)" sealed
    expect_healthy
    expect_lines 2 'APP sealed 1'
    compgen -G 'reports/*.json' >/dev/null || die "the doctor did not run"
}
sealed --mca pml ob1 --mca btl "self,$SHM_BTL"
sealed --mca pml cm --mca mtl ofi --mca mtl_ofi_provider_include 'tcp;ofi_rxm'
hosts 2
sealed --mca pml ucx --mca btl self
sealed --mca pml ob1 --mca btl self,tcp
