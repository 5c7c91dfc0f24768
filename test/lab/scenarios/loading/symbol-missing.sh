#!/bin/bash
# An older libucp comes first. It lacks a function of the first send, or one of MPI_Init.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
mkdir old
for symbol in ucp_tag_send_nbx ucp_ep_create; do
    LC_ALL=C sed "s/$symbol/${symbol%?}_/g" "$(library libucp.so.0)" >old/libucp.so.0
    launch -np 2 --mca pml ucx -x LD_LIBRARY_PATH="$W/old" "${APP[@]}"
    expect error symbol-missing $symbol "$W/old/libucp.so.0"
    expect_fix_works
done
