#!/bin/bash
# Open MPI looks only at the first name of a pml list.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

upstream_defaults
launch -np 2 --mca pml ucx,ob1 "${APP[@]}"
expect error pml-list-leaves-none 'only the first'
expect_fix_works
