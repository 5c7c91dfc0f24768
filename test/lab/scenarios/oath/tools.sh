#!/bin/bash
# MPI_T before MPI_Init, which loads components early, and Open MPI's monitoring, which wraps the winner.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

launch -np 2 --mca pml ob1 --mca btl "self,$SHM_BTL" "${APP[@]}" tools
expect_status 0
expect_silence
expect_output 'RESULT pml_doctor_status=ok'

launch -np 2 --mca btl "self,$SHM_BTL" --mca pml_monitoring_enable 1 --mca pml_monitoring_enable_output 1 "${APP[@]}" big
expect_healthy
expect_output '# POINT TO POINT'
