#!/bin/bash
# series: 5.0
# Two accelerator components both find their GPU.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

for kind in cuda rocm; do
    extra_component accelerator $kind '-DIN_INIT=static char module[1024]; return module'
done
launch -np 2 "${APP[@]}"
expect_failure
expect error gpu-two-accelerators '--mca accelerator cuda' '--mca accelerator rocm'
