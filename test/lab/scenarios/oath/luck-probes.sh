#!/bin/bash
# A probe that blocks, or a hidden /proc or /sys, gives "not checked" and the rest of the report.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
not_checked() {
    jq -r '.facts.not_checked[]' reports/*.json | grep -qF "$1" || die "the report does not admit to: $1"
}

bad_luck
run_job -np 1 -x LUCK_BLOCK=/proc/self/status --mca pml nosuch "${APP[@]}"
expect_failure
expect_output 'Open MPI doctor: error'
not_checked "this host's devices and limits"

for folder in /proc /sys; do
    echo "set -- unshare --mount sh -c 'mount -t tmpfs none $folder && exec \"\$@\"' - \"\$@\"" >per-rank
    launch -np 2 "${APP[@]}"
    expect_healthy
    not_checked "$folder is hidden"
done
