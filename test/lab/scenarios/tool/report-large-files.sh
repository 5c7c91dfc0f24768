#!/bin/bash
# `report` is done in seconds with any file within its limits, be it foreign or a report with endless lists.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

with_doctor mpirun --oversubscribe -np 2 --mca btl self "${APP[@]}"
mv "$(find reports -name '*.json' | head -n 1)" real.json

# in_time STATUSES OPTION...: by processor time, which other jobs on the machine do not stretch.
in_time() {
    attempt prlimit --cpu="$cpu_seconds" ompi_doctor report large.json "${@:2}"
    [[ $1 == *$STATUS* ]] || die "status $STATUS with $change"
}

change='a foreign object' cpu_seconds=10
{ echo '{' && seq -f '"w%g": 1,' 200000 && echo '"end": 1}'; } >large.json
in_time 2
expect_output 'not a report'

# Unoptimised, as CI builds it, the tool takes up to 10 seconds. Work that grows with the square would take minutes.
LIMIT=240 cpu_seconds=30
while read -r change; do
    jq -c "def many(f): [range(40000) | tostring | f]; def keyed: many({key: ., value: .}) | from_entries; $change" real.json >large.json ||
        die "jq cannot do $change"
    in_time '0 1' --anonymize --markdown --html page.html
done <<'END'
.facts.variables = keyed | .facts.peers[0].settings = keyed | .facts += keyed
.facts.settings = many({name: "OMPI_MCA_btl_\(.)", value: "/home/u\(.)/x", unregistered: true, nearest: "btl_x"})
.facts.candidates = many({framework: "btl", name: ., fate: "not-loaded", load_error: "lib\(.).so: cannot open shared object"})
.facts.log = many({source: "UCX", level: "error", text: "[n\(.)x:12345] failed"}) | .facts.late_log = .facts.log
.facts.groups = many({ranks: "0-999999:2", hosts: ["h\(.)x"], pml: .}) | .facts.peers = .facts.groups
.facts.links = many({from: "a\(.)x", to: "b\(.)y", state: "hangs"})
.findings = many({code: "later-\(.)", severity: "error", subject: ., ranks: "1-999999:2", hosts: ["n\(.)"]})
.facts.host.name = "a-" * 1000000 | .facts.settings[0].value = "<a-" * 1000000
END
expect_output 'only part was read'
