#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca pml ob1 --mca "btl_${SHM_BTL}_backing_directory" /no/such/folder "${APP[@]}"
expect warning shm-unusable /no/such/folder
expect_fix_works
