#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
bridge node1 172.17.0.1
bridge node2 172.17.0.1
launch_hanging -np 2 --mca pml ob1 "${APP[@]}" big
expect error address-repeats docker0 'btl_tcp_if_include eth0'
expect_fix_works
