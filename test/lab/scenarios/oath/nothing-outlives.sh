#!/bin/bash
# After MPI_Finalize no thread or child of the doctor's is left, whether it was silent, spoke or saved.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean_with_tcp
hosts 2
witness=("$RANK" "$(program witness.c)" leftovers)
for _ in 1 2 3; do
    run_job "${HOSTS[@]}" -np 2 "${witness[@]}"
    expect_lines 2 'APP threads 1 children 0'
    run_job "${HOSTS[@]}" -np 2 --mca btl_tcp_if_inclde eth0 "${witness[@]}"
    expect_lines 2 'APP threads 1 children 0'
    expect warning unknown-variable
done
