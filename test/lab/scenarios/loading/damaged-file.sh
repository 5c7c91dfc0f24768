#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

extra_component btl extra
truncate -s 5000 components/mca_btl_extra.so
launch -np 2 "${APP[@]}"
expect error damaged-file 'cut short' mca_btl_extra.so
expect_fix_works
