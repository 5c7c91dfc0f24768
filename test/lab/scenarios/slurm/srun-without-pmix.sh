#!/bin/bash
# 4.1 stops, and 5.0 runs each task as a job of its own.
# shellcheck source=test/lab/slurm.sh
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

. "$LAB/slurm.sh"
slurm_up

start srun --mpi=none -n 4 "${APP[@]}"
expect error wrong-launcher --mpi=pmix
