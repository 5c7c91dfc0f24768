#!/bin/bash
# With nothing set, and with the threads that mpi4py asks of UCX, jobs run on the libraries of conda and draw no word.
# series: conda
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 "${APP[@]}" threads big window
expect_healthy
for name in libucp libfabric; do
    jq -r ".facts.libraries[] | select(.name == \"$name\") | .path" reports/*.json | grep -qF "$LAB_CONDA" ||
        die "the job did not use conda's $name"
done
hosts 2 2
launch -np 4 "${APP[@]}" threads big
expect_healthy
ucx_everywhere
launch -np 4 --mca pml ucx "${APP[@]}" threads big window
expect_healthy
expect_output pml=ucx
