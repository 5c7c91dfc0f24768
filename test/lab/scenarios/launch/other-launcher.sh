#!/bin/bash
# MPICH's launcher starts an Open MPI program.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

LD_LIBRARY_PATH=$LAB_CACHE/hydra start "$LAB_CACHE/hydra/mpiexec.hydra" -launcher fork -np 3 "${APP[@]}"
expect_status 0
expect error wrong-launcher '3 processes' hydra
# One process alone inside an allocation is fine.
SLURM_JOB_ID=7 SLURM_NTASKS=4 SLURM_PROCID=0 start "${APP[@]}"
expect_healthy
SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 SLURM_PTY_PORT=4000 start "${APP[@]}"
expect_healthy
