#!/bin/bash
# btl ofi crashes by itself only before 4.1.5, so here another btl does, among those that are built in.
# series: conda
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

extra_component btl faulty -DIN_INIT='segfault()'
launch -np 2 "${APP[@]}"
expect error component-crashed 'btl faulty' SIGSEGV
expect_pasted_fix_works
