#!/bin/bash
# Under `run` the job has its terminal, with its size, its keys and job control.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

/usr/bin/python3 "$LAB/programs/likeness.py" terminal_is_kept terminal_signals job_control quick_stops ||
    die "the tool shows"
