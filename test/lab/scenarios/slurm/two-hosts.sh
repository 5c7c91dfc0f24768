#!/bin/bash
# srun across two hosts: a healthy job, `check`, `run` from a host without ranks, and one host that differs.
# shellcheck source=test/lab/slurm.sh
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

. "$LAB/slurm.sh"
LIMIT=120
hosts 2
slurm_up 2
SRUN=(srun --mpi=pmix --nodes 2 --ntasks 4 --ntasks-per-node 2)

start "${SRUN[@]}" "${APP[@]}" big
expect_healthy
expect_output 'rank=3/4'
[ "$(jq -r .facts.host.name reports/*.json | sort | xargs)" = 'node1 node2' ] || die "not one report for each host"

attempt ompi_doctor check -- "${SRUN[@]}"
grep -Eq '^  passed +Job +4 ranks on node\[1-2\]' out || die "the job did not pass"
grep -Eq '^  passed +Set-up' out || die "not every host reported"
grep -Eq '^  node2 +ob1 \(tcp\) +[0-9.]+ us +[0-9.]+ MB/s' out || die "no figures between the hosts"

# The tool's folder is not on node2, so the receipts come by srun's standard error.
mkdir private
on node2 mount -t tmpfs tmpfs "$W/private"
attempt env TMPDIR="$W/private" OMPI_MCA_pml_doctor_expect=pml=ob1 ompi_doctor run -- \
    srun --mpi=pmix --label --nodelist node2 --ntasks 2 "${APP[@]}"
expect_status 0
expect_no_output doctor
[ "$(wc -l <out)" = 4 ] || die "the job prints more than its own lines"

site_line node2 'btl = self,tcp'
start "${SRUN[@]}" "${APP[@]}"
expect_status 0
MOST_COPIES=1 expect warning ranks-differ 'ranks 2-3 on node2' 'no shared memory'
