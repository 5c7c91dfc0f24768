#!/bin/bash
# The program uses an instruction that this processor lacks. Its other ways to die of SIGILL are its own business.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

ucx_everywhere
illegal=$(program illegal.c)
launch -np 2 "$illegal" foreign
expect_failure
expect error built-for-other-cpu 'on node1' 'because the program was compiled' -march=native

for bug in trap sent; do
    launch -np 1 "$illegal" $bug
    expect_failure
    expect_silence
done

# Where nothing handles SIGILL, the doctor keeps no handler of its own in a running program.
launch -np 1 -x UCX_ERROR_SIGNALS=SIGSEGV "$illegal" foreign
expect_failure
expect_silence
