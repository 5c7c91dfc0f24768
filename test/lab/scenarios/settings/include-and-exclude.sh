#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca btl "self,$SHM_BTL,^tcp" "${APP[@]}"
expect error include-mixed-with-exclude
expect_pasted_fix_works
