#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
launch -np 2 --mca pml ob1 --mca btl_tcp_if_include eth0 --mca btl_tcp_if_exclude lo "${APP[@]}"
expect error conflicting-variables
expect_fix_works
