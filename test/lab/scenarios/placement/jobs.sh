#!/bin/bash
# Two launchers both bind to the first core. A neighbour that is no MPI job, or is not bound, is no finding.
# shellcheck source=test/lab/running.sh
. "$(dirname "$0")/../../running.sh"

neighbour() {
    rm -f stop
    mpirun -np 1 "$@" "${RUNNING[@]}" talk >/dev/null 2>&1 &
}

hosts 2
neighbour --bind-to core
crawls mpirun "${HOSTS[@]}" -np 2 "${RUNNING[@]}" talk
expect_status 0
expect warning jobs-share-cpus 'together with another MPI job' '--bind-to none'
if on_5; then expect_output pe-list=LIST; else expect_output '--cpu-set'; fi
wait $!

neighbour --bind-to none
runs_a_while mpirun -np 1 "${RUNNING[@]}" talk
expect_healthy
