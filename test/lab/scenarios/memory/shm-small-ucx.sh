#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
mount -o remount,size=64k /dev/shm
launch -np 2 --mca pml ucx -x UCX_TLS=self,posix --mca btl self "${APP[@]}" big
expect error shm-unusable /dev/shm
expect_fix_works
