#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca pml ob1 unshare -m sh -c 'mount -t tmpfs tmpfs /dev/shm; exec "$@"' - "${APP[@]}"
expect_among "$([ "$STATUS" = 0 ] && echo warning || echo error)" shm-not-shared
expect_fix_works
