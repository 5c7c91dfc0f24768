#!/bin/bash
# ompi_info lists a component whose library this host lacks: conda ships one for CUDA.
# series: conda
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca btl self,sm,smcuda "${APP[@]}"
expect_failure
expect error library-missing libcuda.so.1 'btl smcuda' node1
[ -e /dev/nvidiactl ] || expect_no_output 'install libcuda'
