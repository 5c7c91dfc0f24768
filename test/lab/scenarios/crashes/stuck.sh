#!/bin/bash
# A candidate that never returns, and floods the log meanwhile.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

extra_component btl faulty -DIN_INIT='flood_log()'
UNTIL=warning launch_hanging -np 2 "${APP[@]}"
expect warning component-stuck 'btl faulty' 'cannot register region'
expect_fix_works
