#!/bin/bash
# Over TCP and over UCX, with one rank on a host and with two.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
hosts 2 2
launch -np 3 --mca pml ob1 "${APP[@]}" big
expect_healthy
launch -np 3 --mca pml ob1 --mca btl self,tcp "${APP[@]}"
expect_healthy
launch -np 3 -x UCX_TLS=self,tcp "${APP[@]}"
expect_healthy
launch -np 4 "${APP[@]}" big
expect_healthy
expect_output pml=ucx
