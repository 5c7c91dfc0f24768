#!/bin/bash
# series: 4.1
# A program without mpirun starts a daemon, which fails although ssh is there.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

# With no interface up, the daemon has no address to listen on.
start unshare --net "${APP[@]}"
expect error cause-unknown 'helper program' 'no network interface'
expect_no_output 'install an ssh'
expect_fix_works

pmix=$(library libpmix.so.2)
writable "$(dirname "$pmix")"
rm "$pmix"
start "${APP[@]}"
expect error cause-unknown 'helper program'
expect_no_output 'install an ssh'
expect_fix_works
