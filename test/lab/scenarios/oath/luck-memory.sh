#!/bin/bash
# Whichever of the doctor's allocations fails, the job runs, and gets no diagnosis from facts with gaps.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
bad_luck
# The first allocation is the C++ runtime's reserve for exceptions, made while the file is being loaded.
for mode in AT FROM; do
    in_each_rank "export LUCK_FAIL_$mode=\$((2 + ${LAB_SEED:-0} + RANK * RANK * RANK * 2))"
    run_job -np 12 "${APP[@]}" big
    expect_status 0
    expect_lines 12 'APP ok'
    expect_output 'could not check this job, since memory ran out'
    expect_no_output 'Open MPI doctor: error'
    expect_no_output 'Open MPI doctor: warning'
done
launch -np 4 --mca pml nosuch "${APP[@]}"
expect_failure
