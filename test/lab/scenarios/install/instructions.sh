#!/bin/bash
# The doctor adds few instructions to MPI_Init. check.sh optimises only the plugin for 5.0, so that one is also counted
# when it is enabled.
# shellcheck source=test/bench/jobs.sh
. "$(dirname "$0")/../../../bench/jobs.sh"

# adds_at_most VARIANT LIMIT
adds_at_most() {
    count_instructions lean "$1"
    grep -q doctor_loader_register calls.1 || die "the doctor was not loaded"
    [ "$(added 'init lean' "$1")" -le "$2" ] || die "$1, it adds $(added 'init lean' "$1") instructions"
}

upstream_defaults
count_instructions lean absent
adds_at_most disabled $MOST_DISABLED
! on_5 || adds_at_most enabled $MOST_ENABLED
