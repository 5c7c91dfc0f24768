# shellcheck shell=bash
# A Slurm cluster inside the scenario's namespaces. It reads no Slurm or munge file of the machine,
# and its daemons end with the scenario.

# slurm_start [NODES]: for more than one, call `hosts` first. $SLURMD_MEMLOCK, in KiB, becomes the node daemons' soft and
# hard limit, and $SLURM_LINES are added to slurm.conf.
slurm_start() {
    local folder=$W/slurm nodes=${1:-1} n
    mkdir -p "$folder/state"
    export SLURM_CONF=$folder/slurm.conf
    # Each node claims more CPUs than this machine may have.
    export OMPI_MCA_mpi_yield_when_idle=1
    cat >"$SLURM_CONF" <<END
ClusterName=lab
SlurmctldHost=node1
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool.%n
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.%n.pid
TmpFS=$W/tmp.%n
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MessageTimeout=60
MailProg=/bin/true
NodeName=node[1-$nodes] CPUs=8
PartitionName=all Nodes=ALL Default=YES
${SLURM_LINES:-}
END
    # No cgroup is used, but slurmd wants to be told so, and 22.05 has no word for that.
    local cgroups=disabled
    [[ $(slurmd -V) != *' 22.'* ]] || cgroups=cgroup/v1
    echo CgroupPlugin=$cgroups >"$folder/cgroup.conf"

    (umask 077 && head -c 128 /dev/urandom >"$folder/munge.key")
    # Forced, since munged wants a socket that every user can reach.
    munged --force --socket "$folder/munge.socket" --key-file "$folder/munge.key" --pid-file "$folder/munged.pid" \
        --log-file "$folder/munged.log" --seed-file "$folder/munge.seed" 2>/dev/null || die "munged does not start"
    slurmctld -D -c >"$folder/slurmctld.log" 2>&1 &
    for n in $(seq "$nodes"); do
        mkdir -p "$folder/spool.node$n" "$W/tmp.node$n"
        (ulimit -l "${SLURMD_MEMLOCK:-hard}" && on "node$n" slurmd -D) >"$folder/slurmd.node$n.log" 2>&1 &
    done
}

# slurm_up [NODES]: the same, and waits until all nodes are idle.
slurm_up() {
    slurm_start "$@"
    local folder=$W/slurm slurmd=$! deadline=$((SECONDS + LIMIT))
    until [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; do
        { [ $SECONDS -lt $deadline ] && kill -0 $slurmd; } || die "Slurm does not start: $(tail -n 4 "$folder"/*.log)"
        sleep 0.2
    done
}

# in_batch COMMAND...: prints the name of a program that runs the command under sbatch, and passes on its output
# and status. `sbatch --wait` would do, but it looks only every few seconds.
in_batch() {
    printf '#!/bin/bash\n%s >batch.out 2>&1\necho $? >batch.status\n' "${*@Q}" >batch.job
    cat >submit <<END
#!/bin/bash
rm -f batch.status
sbatch --quiet --ntasks 8 --output /dev/null batch.job || exit
until [ -s batch.status ]; do sleep 0.1; done
cat batch.out
exit "\$(cat batch.status)"
END
    chmod +x submit
    echo "$W/submit"
}
