#!/bin/bash
# Ranks that are confined to one CPU get one warning for the whole job, unless the user asked for that.
# shellcheck source=test/lab/running.sh
. "$(dirname "$0")/../../running.sh"

in_each_rank "taskset -pc $CPU \$\$ >/dev/null"
hosts 2 2
crawls mpirun --bind-to none "${HOSTS[@]}" -np 4 "${RUNNING[@]}" talk
expect_status 0
expect warning ranks-share-cpus "take turns on CPU $CPU" 'keeps its CPU busy' '--map-by core --bind-to core'
mv reports shared

runs_a_while mpirun --oversubscribe --bind-to none "${HOSTS[@]}" -np 4 "${RUNNING[@]}" talk
expect_healthy

: >per-rank
runs_a_while mpirun --map-by core --bind-to core -np 2 "${RUNNING[@]}" talk
expect_healthy
ompi_doctor diff reports "$(grep -l ranks-share-cpus shared/*.json | head -n 1)" >out
expect_output 'CPUs of the ranks'
expect_output "on CPU $CPU"
