#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

extra_component btl extra
printf 'version https://git-lfs.github.com/spec/v1, and not a library at all%100s\n' '' >components/mca_btl_extra.so
launch -np 2 --mca btl "self,$SHM_BTL,extra" "${APP[@]}"
expect error damaged-file 'not a shared library'
expect_fix_works
