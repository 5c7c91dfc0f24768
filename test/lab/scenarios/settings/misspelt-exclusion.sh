#!/bin/bash
# The job runs, with the component that was to be left out. Names of other builds are no typos.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca btl ^TCP "${APP[@]}"
expect warning unknown-component 'excludes nothing'
expect_fix_works
launch -np 2 --mca btl ^usnic,smcuda,openib --mca btl_openib_allow_ib 1 --mca coll_hcoll_enable 0 --mca btl_tcp_port_min_v6 2000 --mca io ompio "${APP[@]}"
expect_healthy
# Hosts that are set up alike leave the message to the first.
hosts 3
launch -np 3 --mca btl ^VADER "${APP[@]}"
MOST_COPIES=1 expect warning unknown-component
