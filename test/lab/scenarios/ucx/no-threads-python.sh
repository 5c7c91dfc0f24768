#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
ucx_without_threads
launch -np 2 --mca pml ucx "$RANK" /usr/bin/python3 -c 'from mpi4py import MPI; MPI.COMM_WORLD.Barrier()'
expect error ucx-no-thread-support mpi4py --enable-mt '-x MPI4PY_RC_THREAD_LEVEL=serialized'
expect_pasted_fix_works
