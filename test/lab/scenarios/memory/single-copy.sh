#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

# A job is not tried, so it tells only by its own error line, which 5.0 does not write.
launch -np 2 --mca pml ob1 "$(program deny.c)" refuse "${APP[@]}" big
if on_5; then
    expect_healthy
else
    expect warning single-copy-denied seccomp
    expect_fix_works
fi
attempt ompi_doctor check -- mpirun --oversubscribe -np 2 --mca pml ob1 "$(program deny.c)" refuse
expect_output '[single-copy-denied]'

launch -np 2 --mca pml ob1 unshare -U -r "${APP[@]}"
expect warning single-copy-denied 'user namespaces'
expect_fix_works
