#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
launch -np 2 --mca pml ob1 --mca btl_tcp_if_include 'eth*' "${APP[@]}"
expect error interface-matches-nothing wildcards
expect_fix_works
