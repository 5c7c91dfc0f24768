#!/bin/bash
# `check` with no launch line: a sound install, a setting that breaks every job, and a component that cannot load.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

attempt ompi_doctor check
expect_status 0
expect_no_output FAILED
grep -Eq "^  passed +Open MPI +$VERSION" out || die "no line on Open MPI"
grep -Eq '^  passed +Locality +[0-9]+ core' out || die "no line from hwloc"

user_file 'pml = obl\n'
attempt ompi_doctor check
expect_status 1
grep -Eq '^  FAILED +MPI_Init' out || die "MPI_Init was to fail"
expect_output "$HOME/.openmpi/mca-params.conf"
user_file ''

echo 'int needed_function(void) { return 0; }' | cc -shared -fPIC -o libgone.so -x c -
extra_component btl fast -DIN_OPEN='needed_function()' -L. -lgone
rm libgone.so
attempt ompi_doctor check --json
expect_status 1
jq -e '.findings[] | select(.severity != "note") | tostring | contains("libgone.so")' out >/dev/null ||
    die "the missing library is not named"
