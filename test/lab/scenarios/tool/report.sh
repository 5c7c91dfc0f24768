#!/bin/bash
# Reports of a real job, read with no MPI on PATH, among files that are no reports.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
export USER=alice
with_doctor mpirun "${HOSTS[@]}" -x USER --mca btl self "${APP[@]}"
expect_failure
REPORT=(env PATH=/nowhere "$(command -v ompi_doctor)" report)
mv reports saved

attempt "${REPORT[@]}" saved
expect_status 1
[ "$(headlines | grep -c error)" = 1 ] || die "not one message for one cause"

for form in --json --markdown; do
    attempt "${REPORT[@]}" saved --anonymize $form --html page.html
    expect_status 1
    expect_output host-a
    ! grep -E 'node[12[]|10\.77\.|alice' out page.html || die "a name or an address is left"
done

first=$(find saved -name '*.json' | head -n 1)
: >saved/empty.json
head -c 500 "$first" >saved/cut.json
echo '{"name": "other"}' >saved/foreign.json
jq '.schema = 99' "$first" >saved/newer.json
printf '[%.0s' $(seq 65) >saved/deep.json
truncate -s 65M saved/huge.json
attempt "${REPORT[@]}" saved absent.json
expect_status 2
expect_output 'Open MPI doctor: error'
for line in 'empty.json: it is empty' 'cut.json: it is cut short' 'foreign.json: it is JSON, but not a report' \
    'newer.json: it has schema 99' 'deep.json: it is nested deeper' 'huge.json: it is larger' 'absent.json: No such file'; do
    expect_output "$line"
done

cp "$first" before
attempt "${REPORT[@]}" --html "$first" before
expect_status 2
cmp "$first" before || die "--html replaced a report"

on_terminal() { script -qec "$*" /dev/null </dev/null >out; }
on_terminal env TERM=xterm ompi_doctor report saved
expect_output $'\e[1;31mOpen MPI doctor: error'
on_terminal env TERM=xterm NO_COLOR=1 ompi_doctor report saved
expect_no_output $'\e['
