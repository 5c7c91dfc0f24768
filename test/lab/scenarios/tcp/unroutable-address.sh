#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
bridge node1 172.17.0.1
bridge node2 172.17.0.2
launch_hanging -np 2 --mca pml ob1 "${APP[@]}" big
expect error address-unroutable docker0
expect_fix_works
