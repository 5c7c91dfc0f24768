#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca pml ob1 "$(program deny.c)" refuse "${APP[@]}" big
expect warning single-copy-denied seccomp
expect_fix_works
launch -np 2 --mca pml ob1 unshare -U -r "${APP[@]}"
expect warning single-copy-denied 'user namespaces'
expect_fix_works
