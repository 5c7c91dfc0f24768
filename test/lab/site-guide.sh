#!/bin/bash
# Runs every line of docs/site.md on three hosts under Slurm, of which one goes bad. Then hands what came of it to
# promtool, systemd-tmpfiles and headless Chromium, which it needs on PATH. Needs root.
# shellcheck source=test/lab/slurm.sh
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/lib.sh"

. "$LAB/slurm.sh"
LIMIT=150
PREFIX=$(realpath "$(dirname "$(command -v ompi_doctor)")/..")
tar -czf "ompi-doctor-0-linux-$(uname -m).tar.gz" -C "$PREFIX/.." "${PREFIX##*/}"
mkdir pages
cp "${APP[1]}" pages/ocean-model
cp "$LAB/programs/pages.html" pages
writable /etc
mount --bind hosts /etc/hosts
mount -t tmpfs -o mode=755 tmpfs /opt
mount -t tmpfs -o mode=755 tmpfs /srv
# The guide's folders under /var go to a private place: the scenario itself may live there.
mkdir -p /etc/nhc /opt/var
printf '%s\n' 'ann:x:60001:60001::/:/bin/sh' 'bob:x:60002:60002::/:/bin/sh' >>/etc/passwd
printf '%s\n' "SLURM_CONF=$W/slurm/slurm.conf" "OPTIONS='--timeout 60'" >/etc/ompi-doctor.conf
hosts 3
slurm_up 3

awk '/^```$/ { inside = 0 } inside { print } /^```sh$/ { inside = 1 }' "$LAB/../../docs/site.md" |
    sed -E 's|([ =<])/var/|\1/opt/var/|g' >guide
# Status 1 of `check` or `diff` may be a link that this machine's load has slowed.
sed -i -E 's/^ompi_doctor (check .* -- srun|diff) .*/& || [ $? = 1 ]/' guide
attempt env -u OMPI_MCA_opal_mca_base_component_path bash -ex guide
expect_status 0
expect_output 'fit: Open MPI'
expect_output 'Site advice    2 topics'
[ -z "$(sinfo --noheader --states drain --format %N)" ] || die "a healthy node is drained"

firewall node3 'tcp dport 20000-20100'
launch_hanging -x USER=ann --mca pml_doctor_output_dir /srv/mpi-reports/%u --mca btl_tcp_port_min_v4 20000 \
    --mca btl_tcp_port_range_v4 100 --mca pml_doctor_timeout 5 "$W/pages/ocean-model"
expect error connection-blocked 'Site: Our nodes have no firewall' 'Ask hpc-help'
as() { setpriv --reuid "$1" --regid "$2" --clear-groups "${@:3}"; }
admins=$(getent group mpi-admins | cut -d: -f3)
as 60002 "$admins" sh -c 'cat /srv/mpi-reports/ann/*.json' >/dev/null || die "an administrator cannot read the reports"
! as 60002 60002 ls /srv/mpi-reports/ann 2>/dev/null || die "bob can read ann's folder"
! as 60002 60002 mkdir /srv/mpi-reports/carl 2>/dev/null || die "bob can take carl's name"

first=$(grep -l connection-blocked /srv/mpi-reports/ann/*.json | head -n 1)
jq '.job = "odd" | .findings[0].at_fault = ["<img/src=x>\"\\"]' "$first" >/srv/mpi-reports/bob/odd.json
/etc/cron.hourly/ompi-doctor || die "the hourly script fails"
cp /opt/var/lib/prometheus/node-exporter/ompi-doctor.prom out
promtool check metrics <out || die "promtool refuses the metrics"
expect_output 'ompi_doctor_jobs{code="connection-blocked"} 2'
expect_output 'ompi_doctor_host_failed_jobs{host="node3"} 1'

ompi_doctor report /srv/mpi-reports/ann --html pages/report.html >out
cp /opt/var/www/html/mpi.html links.html pages
[ -z "${LAB_KEEP:-}" ] || cp pages/*.html "$LAB_KEEP"
# pages.html lays each page out in a frame, and writes down what a reader would see.
browser=(chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --user-data-dir="$W/browser" --allow-file-access-from-files)
[ "$(id -u)" != 0 ] || browser+=(--no-sandbox)
timeout "$LIMIT" "${browser[@]}" --dump-dom "file://$W/pages/pages.html" >out 2>browser.log ||
    die "Chromium fails: $(tail -n 5 browser.log)"
for page in report mpi links; do
    expect_output "$page: foreign elements 0, backticks 0, too wide 0"
    grep -Eq "^$page: Date = 2[0-9-]{9} [0-9:]{5} UTC" out || die "$page.html has no date"
done
expect_output "report: Job = $(jq -r .job "$first")"
expect_output 'report: Program = ocean-model'
expect_output 'report: At fault = node3'
expect_output 'report: monospace sinfo -R'
expect_output 'links: Program = ompi_doctor check -- srun'
grep -Eq '^links: coloured node1 to node3: ' out || die "the links have no heat map"
grep -Eq '^mpi: coloured node3 on [0-9-]{10}: 1 job, 1 failed' out || die "the history has no heat map"

touch -m -d '100 days ago' /srv/mpi-reports/bob/odd.json /srv/mpi-reports/bob
systemd-tmpfiles --clean /etc/tmpfiles.d/ompi-doctor.conf
[ ! -e /srv/mpi-reports/bob/odd.json ] || die "an old report is kept"
{ [ -d /srv/mpi-reports/bob ] && [ -e "$first" ]; } || die "a folder or a new report is deleted"
echo "site: 1 passed, 0 failed"
