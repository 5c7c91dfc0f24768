#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

upstream_defaults
placeholder_hfi1
launch -np 2 --mca pml ob1 "${APP[@]}"
expect error component-crashed 'btl ofi' SIGABRT
expect_fix_works
