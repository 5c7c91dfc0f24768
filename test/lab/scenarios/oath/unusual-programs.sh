#!/bin/bash
# Spawn, fork, threads, a Cartesian grid, and a program that takes SIGSEGV for its own ends.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean_with_tcp
unusual=("$RANK" "$(program unusual.c)")
for case in 'spawn 4' 'fork 2' 'threads 4' 'grid 2' 'recovers 2'; do
    launch -np 2 "${unusual[@]}" "${case% *}"
    expect_healthy
    expect_output "APP $case"
done
