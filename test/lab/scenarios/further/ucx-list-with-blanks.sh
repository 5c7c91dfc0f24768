#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
launch -np 2 --mca pml ucx -x 'UCX_TLS=self, sm' "${APP[@]}"
expect error stray-characters UCX_TLS
expect_fix_works
