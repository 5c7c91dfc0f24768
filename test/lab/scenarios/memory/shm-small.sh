#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

mount -o remount,size=64k /dev/shm
launch -np 2 --mca pml ob1 "${APP[@]}"
expect warning shm-unusable '64 KiB'
expect_fix_works
