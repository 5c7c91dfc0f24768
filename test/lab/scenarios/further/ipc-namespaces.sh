#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
launch -np 2 -x UCX_TLS=self,sysv unshare -i "${APP[@]}"
expect error namespaces-differ 'IPC namespace'
expect_fix_works
