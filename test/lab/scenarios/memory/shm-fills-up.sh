#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

mount -o remount,size=40m /dev/shm
export APP_AFTER_INIT='cat /dev/zero >/dev/shm/filler 2>/dev/null'
LAB_COMPARE=0 launch -np 2 --mca pml ob1 "${APP[@]}" many
expect_failure
expect error shm-unusable SIGBUS
expect_fix_works
