#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
launch -np 2 --mca pml ob1 --mca btl_tcp_if_include 192.168.5.0/24 "${APP[@]}"
expect warning interface-matches-nothing eth0
expect_fix_works
