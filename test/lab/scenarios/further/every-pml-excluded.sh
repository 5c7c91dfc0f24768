#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca pml ^ob1,ucx "${APP[@]}"
expect error pml-list-leaves-none ob1
expect_fix_works
