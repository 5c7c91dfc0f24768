#!/bin/bash
# A crash is reported as text and JSON from a torn heap, an overflowed stack, Fortran, and with no descriptor left.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

crashes() {
    expect error component-crashed 'btl faulty' "$1" "--mca btl ^uct,openib,ofi,faulty"
    [ "$(jq -r '.findings[0].code' reports/*.json)" = component-crashed ] || die "no report"
}
extra_component btl faulty -DIN_INIT='segfault()'
launch -np 8 "$RANK" "$(program app.f90)"
crashes SIGSEGV
expect_fix_works
extra_component btl faulty -DIN_OPEN='corrupt_heap()'
# 5.0's own handler for SIGABRT would wait for the heap's lock for ever.
launch -np 2 --mca opal_signal 11 "${APP[@]}"
crashes SIG
extra_component btl faulty -DIN_INIT='overflow_stack(0)'
launch -np 2 "${APP[@]}"
crashes SIGSEGV
extra_component btl faulty -DIN_INIT='while (dup(2) >= 0) {} segfault()'
launch -np 2 prlimit --nofile=200 "${APP[@]}"
crashes SIGSEGV
