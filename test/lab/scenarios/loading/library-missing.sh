#!/bin/bash
# series: 4.1
# A compute node lacks libucp, of which a copy lies elsewhere.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
mkdir ucx
cp -L "$(library libucp.so.0)" ucx/
writable "$(dirname "$(library libucp.so.0)")"
rm "$(library libucp.so.0)"
launch -np 2 --mca pml ucx "${APP[@]}"
expect error library-missing libucp.so.0 node1 'looked in' "$W/ucx"
expect_pasted_fix_works
