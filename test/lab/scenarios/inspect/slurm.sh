#!/bin/bash
# Slurm jobs whose ranks are all on other hosts, found by their id and by their srun.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=test/lab/inspect.sh
. "$LAB/inspect.sh"

# shellcheck source=test/lab/slurm.sh
. "$LAB/slurm.sh"
hosts 3
slurm_up 3
WATCH=1

in_background 2 srun --mpi=pmix --nodelist node2,node3 --ntasks 2 "${GENTLY[@]}" "$HANG" last computes
at_work --job "$(squeue -h -o %i)"
expect_output '2 ranks on node[2-3]'
let_finish

in_background 2 srun --mpi=pmix --nodelist node2,node3 --ntasks 2 "${GENTLY[@]}" "$HANG" ring
verdict error deadlock 'ranks 0-1 on node[2-3]' '0 -> 1 -> 0'
end_job
