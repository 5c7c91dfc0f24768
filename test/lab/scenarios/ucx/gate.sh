#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

upstream_defaults
launch -np 2 --mca pml ucx "${APP[@]}"
expect error ucx-gate-closed opal_common_ucx_tls
expect_pasted_fix_works
launch -np 2 -x UCX_TLS=tcp,self "${APP[@]}"
expect warning ucx-gate-closed 'does not change'
