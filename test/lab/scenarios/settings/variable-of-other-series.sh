#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

if on_5; then setting=(btl_vader_single_copy_mechanism none); else setting=(smsc ^cma); fi
launch -np 2 --mca pml ob1 --mca btl self,vader --mca "${setting[@]}" "${APP[@]}" big
expect warning variable-of-other-series
expect_fix_works
