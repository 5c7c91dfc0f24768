#!/bin/bash
# Open MPI leaves the loopback out unless it is named, so clearing the setting would not help here.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ip link del eth0
launch -np 2 --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include ib0 "${APP[@]}"
expect error interface-matches-nothing 'btl_tcp_if_include lo'
expect_no_output 'reach the others'
expect_pasted_fix_works
