#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca pml ob1 unshare -p -f --mount-proc "${APP[@]}" big
expect error pid-namespaces-differ 'both process 1'
expect_fix_works
