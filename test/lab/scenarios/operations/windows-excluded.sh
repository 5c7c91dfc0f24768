#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca osc sm "${APP[@]}" window
expect error no-window-component 'rdma excluded'
expect_fix_works
