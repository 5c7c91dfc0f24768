#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
launch -np 2 -x UCX_TLS=self "${APP[@]}"
expect error ucx-no-path 'on this host' UCX_TLS=self,sm
expect_pasted_fix_works
launch -np 2 --mca pml ucx -x UCX_TLS=rc "${APP[@]}"
expect error ucx-transport-unavailable "'rc'"
expect_fix_works
hosts 2 2
launch -np 4 -x UCX_TLS=self "${APP[@]}"
expect error ucx-no-path
expect_pasted_fix_works
