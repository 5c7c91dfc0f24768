#!/bin/bash
# The fatal one comes first, and the other is not given as its cause.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca pml ob1 --mca btl self --mca btl_self_eager_limt 2048 "${APP[@]}"
expect_among error btl-list-leaves-no-path
expect_among warning unknown-variable btl_self_eager_limit
[ "$(headlines | head -n 1)" = 'Open MPI doctor: error [btl-list-leaves-no-path]' ] || die "the warning comes first"
