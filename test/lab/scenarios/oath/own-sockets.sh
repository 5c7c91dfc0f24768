#!/bin/bash
# The application's own connections are never taken for the MPI stack's.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean_with_tcp
witness=("$RANK" "$(program witness.c)")
# Or the real hwloc would wait for the display below, in mpirun too.
export OMPI_MCA_pml_doctor_timeout=1 HWLOC_COMPONENTS=-gl

/usr/bin/python3 -c 'import socket, time; s = socket.create_server(("127.0.0.1", 6001)); open("listens", "w"); time.sleep(99)' &
await test -e listens
extra_component btl slow -DIN_INIT='sleep(2)'
run_job -np 1 --mca btl self,slow "${witness[@]}" display
expect_output '[component-stuck]'
expect_no_output display-probe-stuck

# As hwloc does inside a step.
dial='struct sockaddr_in far = {AF_INET, htons(6001), {htonl(INADDR_LOOPBACK)}};'
dial+='connect(socket(AF_INET, SOCK_STREAM, 0), (void *) &far, sizeof far);'
extra_component btl slow -include arpa/inet.h "-DIN_INIT=$dial sleep(2)"
run_job -np 1 --mca btl self,slow "${witness[@]}" plain
expect_output '[display-probe-stuck]'

hosts 2
firewall node2 'tcp dport 9'
run_job "${HOSTS[@]}" -np 2 -x HWLOC_COMPONENTS --mca pml_doctor_timeout 3 "${witness[@]}" dials
expect_status 0
expect_silence
