#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
hosts 2
launch -np 2 -x UCX_NET_DEVICES=mlx5_0:1 "${APP[@]}"
expect error ucx-device-unavailable mlx5_0:1 eth0
expect_pasted_fix_works
