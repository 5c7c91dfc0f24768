#!/bin/bash
# `check` on one host: what makes it unfit, by itself and against another's baseline, and what does not.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

placeholder_device infiniband/uverbs0
hosts 3
placeholder_card node1
placeholder_card node3
TOOL=$(command -v ompi_doctor)
# As slurmd would start it, with no environment but the way to an Open MPI outside /usr.
way=()
[ "$(command -v ompi_info)" = /usr/bin/ompi_info ] || way=("PATH=$PATH")
# The limit allows for a busy machine.
check_on() {
    local host=$1
    shift
    attempt nsenter --target "$(cat "pid.$host")" --net --uts --ipc --mount --wd="$W" \
        env -i "${way[@]}" TMPDIR="$W" "$TOOL" check --timeout 60 "$@"
}
expect_brief() {
    expect_status "$1"
    [ "$(wc -l <out)" = 1 ] || die "not one line"
    grep -qE "^$2" out || die "the line is not '$2'"
}
LIMIT=150

check_on node1 --json
expect_status 0
mv out good.json
check_on node3 --brief --baseline good.json
expect_brief 0 'fit: Open MPI .* on node3'

echo '25 Gb/sec (1X EDR)' >card.node3/1/rate
echo 812 >card.node3/1/counters/symbol_error
on node3 ip link set eth0 mtu 1400
site_line node3 'btl_tcp_links = 2'
check_on node3 --baseline good.json
expect_status 1
grep -Eq '^  FAILED +Baseline' out || die "the baseline's line did not fail"
for words in 'fewer lanes: 1X, 25 Gb/s; in the baseline 4X, 100 Gb/s' 'symbol_error 812' 'of eth0 is 1400 bytes'; do
    messages | grep -qF "$words" || die "no message has '$words'"
done
expect_output 'Changed on node3: btl_tcp_links is 2'

echo '1: DOWN' >card.node3/1/state
on node3 mount -o remount,size=1m /dev/shm
check_on node3
expect_status 1
grep -Eq '^  FAILED +Devices' out || die "a host without its fabric passed"
grep -Eq '^  FAILED +Shared memory' out || die "a host without shared memory passed"

on node2 ip address flush dev eth0
check_on node2 --brief
expect_brief 1 'unfit: \[node-no-network\]'
on node2 hostname laptop
check_on node2 --brief
expect_brief 0 fit:

check_on node1 --brief --baseline hosts
expect_brief 2 'ompi_doctor: the baseline hosts cannot be used: it is not JSON'

# A file system that never answers.
mkdir stuck
printf '#!/bin/sh\nexec sleep 1000\n' >stuck/mpirun
chmod +x stuck/mpirun
attempt env PATH="$W/stuck:$PATH" ompi_doctor check --brief --time-limit 2
expect_brief 1 'unfit: Host: no answer within 2 s'
is_gone() { ! pgrep -f '^sleep 1000' >/dev/null; }
await is_gone
