#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

ucx_everywhere
hosts 2
for host in node1 node2; do firewall $host 'tcp dport 20000-20100'; done
launch_hanging -np 2 -x UCX_TCP_PORT_RANGE=20000-20100 "${APP[@]}"
expect error connection-blocked firewall
