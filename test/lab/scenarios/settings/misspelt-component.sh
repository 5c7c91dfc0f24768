#!/bin/bash
# Eight ranks give one message, and its fix works as printed, also on two hosts.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 8 --mca pml obl "${APP[@]}"
expect error unknown-component '"ob1"' 'ranks 0-7 on node1' 'change `--mca pml obl`'
expect_fix_works
hosts 2
launch -np 2 --mca pml obl "${APP[@]}"
expect error unknown-component
expect_pasted_fix_works
