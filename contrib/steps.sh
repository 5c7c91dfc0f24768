# shellcheck shell=bash
# For the scripts that build a release in steps. They set $work to a scratch folder.

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# step TITLE COMMAND...: shows the command's output only if it fails.
step() {
    echo "$1" >&2
    shift
    ("$@") >"${work:?}/log" 2>&1 &
    wait $! || { tail -n 40 "$work/log" >&2 && die "that step failed"; }
}
