#!/bin/bash
# Modules set variables for other hosts and other MPIs. A job that loses nothing by them hears nothing of them.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

upstream_defaults
export UCX_TLS=tcp,self FI_PROVIDER=mlx OMPI_MCA_btl_vader_single_copy_mechanism=none
launch -np 2 "${APP[@]}"
expect_healthy
hosts 2
launch -np 2 -x UCX_TLS -x FI_PROVIDER "${APP[@]}"
expect_healthy
