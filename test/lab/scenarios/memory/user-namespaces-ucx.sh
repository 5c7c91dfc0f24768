#!/bin/bash
# One rank on each host works; two on one host do not.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
launch -np 2 -x UCX_TLS=self,posix unshare -U -r "${APP[@]}" big
expect error namespaces-differ 'user namespace' 'also on node1' UCX_TLS=self,sysv
expect_pasted_fix_works
if on_5; then severity=warning; else severity=error; fi
launch -np 2 unshare -U -r "${APP[@]}" big
expect $severity single-copy-denied 'user namespaces'
expect_fix_works
hosts 2
launch -np 2 -x UCX_TLS=self,posix,tcp unshare -U -r "${APP[@]}" big
expect_healthy
