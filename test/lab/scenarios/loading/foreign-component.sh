#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

extra_component btl leftover -DIN_INIT='extern int opal_of_another_release; *count = opal_of_another_release'
launch -np 2 "${APP[@]}"
expect warning foreign-component mca_btl_leftover.so
expect_fix_works
