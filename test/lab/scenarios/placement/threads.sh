#!/bin/bash
# mpirun binds a rank to one core, and its OpenMP threads share that. Threads that are never used are no finding.
# shellcheck source=test/lab/running.sh
. "$(dirname "$0")/../../running.sh"

hosts 2
job=(mpirun "${HOSTS[@]}" -np 2 -x OMP_NUM_THREADS=8)
crawls "${job[@]}" "${RUNNING[@]}" openmp
expect_status 0
expect warning threads-share-cpus 'busy threads but is bound to CPU' OMP_NUM_THREADS=8 '--bind-to none'

runs_a_while "${job[@]}" "${RUNNING[@]}" talk
expect_healthy
