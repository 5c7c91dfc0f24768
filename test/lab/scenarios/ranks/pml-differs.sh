#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
hosts 2
site_line node2 'pml = ^ucx,cm'
launch -np 2 "${APP[@]}"
expect error ranks-differ "rank 1 on node2 chose Open MPI's built-in" 'pml is ^ucx,cm' openmpi-mca-params.conf
expect_fix_works
