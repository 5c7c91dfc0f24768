#!/bin/bash
# A window that no host could hold is the program's bug, and no fault of the osc components.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ulimit -v 8000000
with_doctor mpirun --oversubscribe --bind-to none -np 2 "$(program buggy.c)" huge-window
expect_failure
expect_output MPI_Win_allocate
expect_silence
