#!/bin/bash
# Every one of UCX's resources is recorded, also on a host with many ports.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

ucx_everywhere
for n in $(seq 52); do
    ip link add "port$n" up type veth peer name "end$n"
    ip link set "end$n" up
    ip address add "10.78.$n.1/24" dev "port$n"
done
run_job -np 1 --mca pml ucx --mca btl self --mca osc sm -x UCX_TLS=self,tcp "${APP[@]}"
expect_status 0
expect_report '[.[0].facts.candidates[].resources[]? | select(startswith("tcp/port"))] | length == 52'
