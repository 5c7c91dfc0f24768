#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
launch -np 2 --mca pml ucx -x UCX_RNDV_THRESH=large "${APP[@]}"
expect error invalid-value UCX_RNDV_THRESH
expect_fix_works
