#!/bin/bash
# hcoll and ucc write their errors as verbose lines, to a stream that may be closed.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
line='"Error: %s:%d - %s() Hcol library init failed", "coll_hcoll_module.c", 301, "mca_coll_hcoll_comm_query"'
if on_5; then
    say="if (opal_output_check_verbosity(0, -1)) opal_output(-1, $line)"
else
    say="opal_output_verbose(0, -1, $line)"
fi
extra_component coll hcoll "-DIN_INIT=$say" '-DINIT_RESULT=(void *) -1'
launch -np 2 "${APP[@]}"
expect_status 0
expect warning collective-offload-failed 'coll hcoll' 'Hcol library init failed'
expect_report 'any(.[].facts.candidates[].log[]?; .level == "error" and (.text | contains("Hcol")))'
