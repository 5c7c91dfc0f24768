#!/bin/bash
# series: 4.1
# Disabled, the doctor adds few instructions to MPI_Init. They are most on 4.1, which loads the most files after it.
# shellcheck source=test/bench/jobs.sh
. "$(dirname "$0")/../../../bench/jobs.sh"

upstream_defaults
count_instructions lean absent
count_instructions lean disabled
grep -q doctor_loader_register calls.1 || die "the doctor was not loaded"
instructions=$(added 'init lean' disabled)
[ "$instructions" -le $MOST_DISABLED ] || die "disabled, it adds $instructions instructions"
