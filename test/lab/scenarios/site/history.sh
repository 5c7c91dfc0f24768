#!/bin/bash
# Of three hosts one is bad. `report` and `history` charge it, and the site's advice reaches every form.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 3
printf '\xef\xbb\xbf[connection-blocked]\r\nRun `fw-open <node>`; %%s \e[2J\r\n\r\n[conection-blocked]\r\nLost\r\n' >advice.txt
export OMPI_MCA_pml_doctor_site_advice=$W/advice.txt OMPI_MCA_pml_doctor_site_note='Ask the help desk'
ADVICE='Run `fw-open <node>`; %s \x1b[2J'
keep_as() { mkdir -p "site/$1" && mv reports/* "site/$1"; }
without_site() { attempt env -u OMPI_MCA_pml_doctor_site_advice -u OMPI_MCA_pml_doctor_site_note "$@"; }

with_doctor strace -f --seccomp-bpf -e trace=%file -o calls "${APP[@]}"
expect_status 0
! grep -q advice.txt calls || die "a healthy job looks at the advice"
keep_as root

with_doctor mpirun "${HOSTS[@]}" -x USER=bob --mca pml obl "${APP[@]}"
expect_output '  Site:     Ask the help desk'
keep_as bob

firewall node3 'tcp dport 20000-20100'
launch_hanging -x USER=ann --mca btl_tcp_port_min_v4 20000 --mca btl_tcp_port_range_v4 100 "${APP[@]}"
expect error connection-blocked "Site: $ADVICE Ask the help desk"
keep_as ann

without_site ompi_doctor report site/ann --html page.html
expect_status 1
grep -Eq 'node3 .* at fault' out || die "node3 is not at fault"
grep -Eq 'node(2|\[1-2\]) .* held up by the fault on node3' out || die "node2 is not cleared"
expect_output "$ADVICE"
for words in 'Run <code>fw-open &lt;node&gt;</code>' 'Ask the help desk' "<dd>${APP[1]##*/}</dd>"; do
    grep -qF "$words" page.html || die "the page lacks '$words'"
done

printf '{"schema": 1, "fac' >site/bob/cut.json
echo 'never read' >site/bob/20200101T000000Z-1-node1-1.json
attempt ompi_doctor history --since 2d site
expect_status 0
expect_output 'skipped site/bob/cut.json: it is cut short'
expect_output '3 jobs of 3 users'
grep -Eq '^  node3 +1 +1 +1 .* connection-blocked \(1\)$' out || die "node3 is not charged"
ompi_doctor history --json site >out 2>/dev/null
[ "$(jq -c '[.skipped_files, .failed_jobs, [.hosts[] | select(.failed_jobs > 0) | .host]]' out)" = '[2,2,["node3"]]' ] ||
    die "a healthy host is charged"
attempt ompi_doctor history --prometheus site
expect_output 'ompi_doctor_jobs{code="unknown-component"} 1'

attempt ompi_doctor check --timeout 60
expect_status 0
tr '\n' ' ' <out | grep -qF 'line 4: the topic [conection-blocked] matches no code' || die "the topic is not named"
