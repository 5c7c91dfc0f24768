#!/bin/bash
# Two threads are inside MPI after a plain MPI_Init. Threads that take turns may, and their bugs are their own.
# shellcheck source=test/lab/running.sh
. "$(dirname "$0")/../../running.sh"

# The damage is a matter of chance, and so is whether it ends in a crash or a hang. Here the loss of a message is staged.
hosts 2
in_each_rank "[ \$RANK = 1 ] || set -- \"\$1\" idle"
launch_hanging -np 2 "${RUNNING[@]}" lose
expect error threads-without-thread-multiple 'Rank 1 hangs' MPI_THREAD_SINGLE OMPI_MPI_THREAD_LEVEL=3

: >per-rank
HOSTS=()
launch -np 1 "${RUNNING[@]}" turns
expect_failure
expect_silence
