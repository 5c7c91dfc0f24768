#!/bin/bash
# many-launches.sh [COUNT]: 1,000 healthy launches in a row give no hang, crash or message.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../lab/oath.sh"

lean
for count in $(seq "${1:-1000}"); do
    run_job -np 2 "${APP[1]}"
    expect_status 0
    expect_lines 2 'APP ok'
    [ "$(wc -l <out)" = 4 ] || die "launch $count prints more than the program does"
    compgen -G 'reports/*.json' >/dev/null || die "the doctor did not run in launch $count"
done
echo "Open MPI $VERSION: $count launches, all healthy and silent"
