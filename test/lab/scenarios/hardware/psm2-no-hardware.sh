#!/bin/bash
# Settings from an Omni-Path cluster, on a host without such a card.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca pml cm --mca mtl psm2 "${APP[@]}"
expect_failure
expect error psm2-no-hardware 'no Omni-Path card' mtl=psm2
expect_fix_works
