#!/bin/bash
# inspect.sh [PART...]: the longer trials of `ompi_doctor inspect`, with the tool and the Open MPI on PATH.
# Parts: often, killed, hpcc, mpi4py, file-system and batch (default: all). Needs root, hpcc, and /dev/fuse.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../lab/lib.sh"
# shellcheck source=test/lab/inspect.sh
. "$LAB/inspect.sh"
# shellcheck source=test/lab/slurm.sh
. "$LAB/slurm.sh"
LIMIT=600
NO_PROFILER=("$(program deny.c)" refuse:perf)
hosts 2 2

is_free() { grep -q '^TracerPid:.0' "/proc/$1/status" && ! grep -qi '^State:.t' "/proc/$1/status"; }

expect_usual_result() {
    let_finish
    [ "$(grep -c ': 0 wrong$' job.out)" = 3 ] || die "the job's result has changed: $(cat job.out)"
}

# 100 inspections, every other one by ptrace, never call the job stuck or change its result.
part_often() {
    local round
    hang 3 delicate
    for round in $(seq 100); do
        if ((round % 2)); then INSPECTOR=(); else INSPECTOR=("${NO_PROFILER[@]}"); fi
        at_work "$JOB"
    done
    expect_usual_result
}

# The tool and its watchers are killed at ever later moments.
part_killed() {
    local round processes pid
    hang 3 delicate
    for round in $(seq 60); do
        if ((round % 3)); then INSPECTOR=("${NO_PROFILER[@]}"); else INSPECTOR=(); fi
        "${INSPECTOR[@]}" ompi_doctor inspect "$JOB" >/dev/null 2>&1 &
        disown
        sleep "$(printf '0.%03d' $((round * 7)))"
        mapfile -t processes < <(family_of $!)
        kill -9 "${processes[@]}" 2>/dev/null
    done
    while read -r pid; do await is_free "$pid"; done < <(cat ready.*)
    expect_usual_result
}

part_hpcc() {
    local count=0 rank
    sed 's/^[0-9]* *Qs/1 Qs/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    in_background 0 mpirun --bind-to none --host node1,node2 "${HOSTS[@]:0:3}" -np 2 hpcc
    await grep -qs 'Begin of' hpccoutf.txt
    rank=$(family_of "$JOB" | xargs ps -o pid=,comm= | awk '$2 == "hpcc" { print $1; exit }')
    kill -STOP "$rank"
    verdict error rank-stopped "kill -CONT $rank"
    kill -CONT "$rank"
    until has_ended "$JOB"; do
        inspect "$JOB"
        [ "$STATUS" = 0 ] || grep -q 'End of HPC Challenge' hpccoutf.txt || die "HPCC was called stuck"
        count=$((count + 1))
    done
    wait "$JOB" || die "HPCC failed"
    grep -q '^Success=1' hpccoutf.txt || die "HPCC's checks failed"
    echo "HPCC passed its own checks under $count inspections"
}

part_mpi4py() {
    local pml
    for pml in ob1 ucx; do
        [ $pml = ob1 ] || WITH=("${UCX[@]}")
        job 3 "${WITH[@]}" /usr/bin/python3 "$LAB/programs/hang.py" token
        for _ in $(seq 10); do at_work "$JOB"; done
        let_finish
        job 3 "${WITH[@]}" /usr/bin/python3 "$LAB/programs/hang.py" ring
        verdict error deadlock 'ring (hang.py:'
        end_job
    done
}

# Its server never answers.
part_file-system() {
    local server
    mkdir dead
    exec {server}<>/dev/fuse
    on node2 mount -i -t fuse -o "fd=$server,rootmode=40000,user_id=0,group_id=0" dead "$W/dead"
    hang 3 last "$W/dead/input"
    verdict warning file-system-blocks 'rank 2 on node2' "$W/dead/input"
    end_job
    exec {server}>&-
}

# mpirun inside a batch job, found by the job's id; and the verdict in the job's own log.
part_batch() {
    slurm_up 2
    rm -f ready.* go
    sbatch --quiet --nodes 2 --ntasks 2 --output batch.log --wrap "ompi_doctor run --inspect-after 5 -- mpirun $HANG ring"
    await all_ready 2
    settle
    inspect --job "$(squeue -h -o %i)"
    expect error deadlock 'ranks 0-1 on node[1-2]' '0 -> 1 -> 0'
    await grep -q 'explain deadlock' batch.log
    [ "$(squeue -h -o %T)" = RUNNING ] || die "the job was ended"
    scancel --me
}

[ $# != 0 ] || set -- often killed hpcc mpi4py file-system batch
for part; do
    INSPECTOR=() WITH=()
    "part_$part" || die "$part"
    echo "ok    $part"
done
