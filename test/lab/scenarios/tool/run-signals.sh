#!/bin/bash
# Under `run` each signal arrives once, and the job stops, goes on and ends as it does without.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

/usr/bin/python3 "$LAB/programs/likeness.py" signals_to_process signals_to_group signals_to_every_process \
    inherited_signal_state endings stops killed_leaves_nothing ||
    die "the tool shows"
