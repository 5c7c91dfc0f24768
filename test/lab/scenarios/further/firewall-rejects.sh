#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
for host in node1 node2; do
    on $host nft 'add table inet f; add chain inet f i { type filter hook input priority 0; }; add rule inet f i iif eth0 tcp dport 1024-9999 reject with icmp type host-prohibited'
done
launch_hanging -np 2 --mca pml ob1 "${APP[@]}"
expect error connection-blocked firewall
expect_fix_works
