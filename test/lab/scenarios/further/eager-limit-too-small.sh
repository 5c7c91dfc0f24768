#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
launch -np 2 --mca pml ob1 --mca btl_tcp_eager_limit 8 "${APP[@]}"
expect error invalid-value btl_tcp_eager_limit
expect_fix_works
