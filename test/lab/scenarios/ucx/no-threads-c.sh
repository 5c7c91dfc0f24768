#!/bin/bash
# Fatal if UCX is demanded, a silent fallback if not, and nothing for a program without threads.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
ucx_without_threads
launch -np 2 --mca pml ucx "${APP[@]}" threads
expect error ucx-no-thread-support MPI_THREAD_SERIALIZED
expect_fix_works
launch -np 2 "${APP[@]}" threads
expect warning ucx-no-thread-support
launch -np 2 "${APP[@]}"
expect_healthy
