#!/bin/bash
# Each pml by choice, with large messages and a window.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 "${APP[@]}" big window self
expect_healthy
launch -np 1 "${APP[@]}"
expect_healthy
ucx_everywhere
for choice in ob1 ucx 'cm --mca mtl ofi --mca mtl_ofi_provider_include tcp;ofi_rxm'; do
    read -ra words <<<"$choice"
    launch -np 3 --mca pml "${words[@]}" "${APP[@]}" big
    expect_healthy
    expect_output "pml=${words[0]}"
done
