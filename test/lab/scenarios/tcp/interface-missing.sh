#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
launch -np 2 --mca pml ob1 --mca btl_tcp_if_include ib0 "${APP[@]}"
expect error interface-matches-nothing 'eth0 10.77.0.'
expect_pasted_fix_works
