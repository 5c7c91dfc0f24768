#!/bin/bash
# With no rule for it, the message has the step, the component's own words and a way on.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

extra_component pml novel -DIN_INIT='opal_output(0, "the flux capacitor is cold")'
launch -np 2 --mca pml novel "${APP[@]}"
expect error cause-unknown 'pml novel said "the flux capacitor is cold"' 'novel declined' 'ob1 excluded'
expect_fix_works
