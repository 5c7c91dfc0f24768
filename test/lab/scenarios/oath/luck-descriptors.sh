#!/bin/bash
# With no descriptor left, the doctor still speaks and saves.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

extra_component pml hog '-DIN_INIT=while (dup(0) >= 0) {}'
in_each_rank 'ulimit -n 200'
launch -np 1 --mca pml hog --mca btl self "${APP[@]}"
expect_failure
expect_output 'Open MPI doctor: error'
jq -e '.facts.host.examined and .findings != []' reports/*.json >/dev/null || die "no whole report"
