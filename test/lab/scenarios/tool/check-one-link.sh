#!/bin/bash
# UCX stays inside a send to a blocked peer. Only that link is named, not the silent ranks' other links.
# series: 5.0
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

LIMIT=120
ucx_everywhere
hosts 4
on node3 nft 'add table ip lab; add chain ip lab in { type filter hook input priority 0; };
    add rule ip lab in ip saddr 10.77.0.2 drop'
attempt ompi_doctor check --timeout 2 -- mpirun --bind-to none "${HOSTS[@]}"
expect_status 1
expect_among error link-broken 'on some links: node2 to node3.'
