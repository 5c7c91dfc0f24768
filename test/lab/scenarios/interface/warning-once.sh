#!/bin/bash
# A job that runs prints a warning once, whichever of its hosts have it.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean_with_tcp
hosts 4 2
export MOST_COPIES=1
shm_of() { for host in "${@:2}"; do on "$host" mount -o "remount,size=$1" /dev/shm; done; }

shm_of 64k node{1,2,3,4}
run_job "${HOSTS[@]}" -np 8 "${APP[@]}"
expect_status 0
expect warning shm-unusable 'on node1'
expect_report 'map(select(any(.findings[]; .code == "shm-unusable"))) | length == 4'

shm_of 1g node{1,2,3,4}
# No setting that ranks compare tells these hosts from the first.
in_each_rank 'case $(uname -n) in node[24]) export ompi_mca_btl=self ;; esac'
run_job "${HOSTS[@]}" -np 8 "${APP[@]}"
expect_status 0
expect warning unknown-variable 'on node2'

in_each_rank '[ $(uname -n) != node3 ] || export OMPI_MCA_btl_tcp_if_inclde=eth0'
run_job "${HOSTS[@]}" -np 8 "${APP[@]}"
expect_lines 2 'Open MPI doctor: warning [unknown-variable]'
expect_output 'on node3'
