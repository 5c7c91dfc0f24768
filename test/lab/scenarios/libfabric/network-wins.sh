#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

upstream_defaults
export OMPI_MCA_opal_common_ofi_provider_include='tcp;ofi_rxm'
launch -np 2 "${APP[@]}"
expect warning network-wins-on-one-host 'cm 25' 'ob1 20' '--mca pml ob1'
expect_pasted_fix_works
expect_output pml=ob1
hosts 2
launch -np 2 "${APP[@]}"
expect_healthy
