#!/bin/bash
# The launcher refuses the rank, and then hangs.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch_hanging -np 2 --mca pml ob1 unshare -U --map-user=1234 --map-group=1234 "${APP[@]}"
expect error launcher-user-differs 1234
