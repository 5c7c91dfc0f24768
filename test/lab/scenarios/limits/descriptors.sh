#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
launch -np 2 --mca pml ucx --mca btl self prlimit --nofile=24:1024 "${APP[@]}"
expect error descriptors-exhausted 'only 24'
expect_fix_works
