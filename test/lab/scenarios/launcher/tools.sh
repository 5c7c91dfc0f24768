#!/bin/bash
# `check` finds the same causes, and `cure` tries options of the launcher.
# shellcheck source=test/lab/launcher.sh
. "$(dirname "$0")/../../launcher.sh"

LIMIT=120
attempt ompi_doctor check -- mpirun --host node1,misspelt
expect_status 1
expect_output '[host-name-unknown]'

attempt ompi_doctor cure --launches 1 -- mpirun --bind-to none --host node1 -np 2
expect_status 1
expect_output '  works  --host node1:2'
expect_output 'in place of its --host'
