#!/bin/bash
# Lists with no path to the rank itself, to its host, and to another host.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca pml ob1 --mca btl "$SHM_BTL,tcp" "${APP[@]}" self
expect error btl-list-leaves-no-path '"self"'
expect_fix_works
launch -np 2 --mca pml ob1 --mca btl self "${APP[@]}"
expect error btl-list-leaves-no-path 'on this host' "self,$SHM_BTL"
expect_fix_works
hosts 2
launch -np 2 --mca pml ob1 --mca btl "self,$SHM_BTL" "${APP[@]}"
expect error btl-list-leaves-no-path 'other hosts'
expect_fix_works
