#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

mount -o remount,ro /dev/shm
launch -np 2 --mca pml ob1 --mca "btl_${SHM_BTL}_backing_directory" /dev/shm "${APP[@]}"
expect warning shm-unusable Read-only
expect_fix_works
