#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

upstream_defaults
extra_component mtl faulty -DIN_OPEN='abort()'
launch -np 2 "${APP[@]}"
expect error component-crashed 'mtl faulty' SIGABRT
expect_fix_works
