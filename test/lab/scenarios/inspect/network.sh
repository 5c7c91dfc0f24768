#!/bin/bash
# A link that is cut in mid-run, and a host that does not answer. The job survives both.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=test/lab/inspect.sh
. "$LAB/inspect.sh"

hosts 2
WATCH=1
is_repeating() { { ss -tni && on node2 ss -tni; } | grep -Eq 'backoff:([3-9]|1[0-9])'; }

hang 2 token
at_work
on switch ip link set port2 nomaster
await is_repeating
verdict error connection-stalled 'node[1-2]' 'not confirmed'

printf '#!/bin/sh\nexec sleep 1000\n' >silent
chmod +x silent
mv silent agent
attempt ompi_doctor inspect --watch 1 --timeout 8
expect_status 1
expect_among warning host-silent 'rank 1 on node2' 'did not answer in time'

on switch ip link set port2 master bridge0
let_finish
