#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
hosts 3
in_each_rank '[ $RANK != 2 ] || export UCX_TLS=self,sm'
launch -np 3 "${APP[@]}"
expect error ranks-differ 'rank 2 on node3' 'UCX_TLS is self,sm'
expect_fix_works
