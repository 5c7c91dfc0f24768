#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

upstream_defaults
launch -np 2 --mca pml cm --mca mtl ofi -x FI_PROVIDER=cxi "${APP[@]}"
expect error provider-unavailable cxi
expect_fix_works
launch -np 2 --mca pml cm --mca mtl ofi -x FI_PROVIDER=tcp "${APP[@]}"
expect error provider-unavailable 'refuses by default'
expect_fix_works
