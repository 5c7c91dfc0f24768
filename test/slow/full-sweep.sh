#!/bin/bash
# full-sweep.sh [JOB...]: the sweep over every one of the doctor's system calls, of which CI tries one for each place.
exec "$(dirname "$0")/../lab/sweep.sh" --all "$@"
