#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
in_each_rank '[ $RANK != 1 ] || export UCX_TLS=self,tcp; [ $RANK != 0 ] || export UCX_TLS=self,sm'
launch -np 2 "${APP[@]}"
expect error ranks-differ UCX_TLS
