#!/bin/bash
# The application's own failures get silence, and Open MPI's messages and backtrace stay as they are.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
for bug in abort exit bad-rank; do
    launch -np 1 "${APP[@]}" "$bug"
    expect_failure
    expect_silence
done

# Straight to a file, since the launcher may lose the last lines of a rank that dies.
log_to_files
crashes() {
    launch -np 1 "$@"
    expect_failure
    grep -aqE 'Process received signal|Caught signal' log.1 || die "no backtrace"
    expect_same_log log.0 log.1
}
crashes "${APP[@]}" crash
crashes "${APP[@]}" bad-buffer

launch -np 1 "$RANK" "$(program unusual.c)" chains
grep -aqE 'Process received signal|Caught signal' log.1 || die "a chained handler loses the backtrace"
! grep -aq 'Open MPI doctor' log.1 || die "the doctor speaks"

: >per-rank
launch -np 1 "$RANK" "$(program witness.c)" huge-window
expect_output 'APP window not made'
expect_silence
