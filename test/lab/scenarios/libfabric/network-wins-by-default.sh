#!/bin/bash
# series: 4.1
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

upstream_defaults
launch -np 2 "${APP[@]}"
expect warning network-wins-on-one-host '"net"'
expect_fix_works
