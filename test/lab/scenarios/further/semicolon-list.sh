#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca btl "self;$SHM_BTL" "${APP[@]}"
expect error unknown-component "self,$SHM_BTL"
expect_fix_works
