#!/bin/bash
# UCX takes its settings from a ucx.conf too, here one with Windows line ends.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
printf '# from another cluster\r\nUCX_TLS = rc\r\n' >"$HOME/ucx.conf"
launch -np 2 --mca pml ucx "${APP[@]}"
expect error ucx-transport-unavailable "UCX_TLS=rc ($HOME/ucx.conf, line 2)"
expect_fix_works
printf 'UCX_TLS = sm,self\r\n' >"$HOME/ucx.conf"
launch -np 2 --mca pml ucx "${APP[@]}"
expect_healthy
