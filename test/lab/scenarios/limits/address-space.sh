#!/bin/bash
# The limit leaves room for MPI, but not for a large shared-memory segment.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca pml ob1 --mca "btl_${SHM_BTL}_segment_size" 1500000000 prlimit --as=1000000000:unlimited "${APP[@]}"
expect_among warning address-space-exhausted 'ulimit -v'
