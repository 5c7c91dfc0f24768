#!/bin/bash
# The typo is the cause; that another pml won is its consequence.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

upstream_defaults
launch -np 2 --mca opal_common_ucx_tsl any --mca opal_common_ucx_devices any "${APP[@]}"
expect warning unknown-variable opal_common_ucx_tls
expect_pasted_fix_works
expect_output pml=ucx
