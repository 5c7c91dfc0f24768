#!/bin/bash
# Under `run` readers, files and closed descriptors are served as they are without.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

/usr/bin/python3 "$LAB/programs/likeness.py" closed_reader stuck_reader slow_reader order_of_lines \
    closed_descriptors job_closes_its_output background_child ||
    die "the tool shows"
