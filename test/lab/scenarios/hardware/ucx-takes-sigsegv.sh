#!/bin/bash
# series: 4.1
# A runtime uses SIGSEGV for its own ends, and UCX takes the signal when pml ucx is loaded. Debian's 5.0 links
# UCX into libmpi, so there the runtime's handler comes last.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
preload_empty libjvm.so
launch -np 2 --mca pml ucx "$RANK" "$(program runtime.c)" safepoint
expect_failure
expect error known-bad-version 'Java uses that signal'
expect_fix_works
