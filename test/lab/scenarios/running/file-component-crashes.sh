#!/bin/bash
# A component for files crashes while MPI_File_open asks it to bid.
# shellcheck source=test/lab/running.sh
. "$(dirname "$0")/../../running.sh"

extra_component sharedfp faulty '-DIN_INIT=*(volatile int *) 0 = 0'
hosts 2
launch -np 2 "${RUNNING[@]}" write result
expect_failure
expect error file-component-failed SIGSEGV 'sharedfp faulty' 'sharedfp ^faulty'
expect_fix_works
