# shellcheck shell=bash
# A one-node Slurm cluster inside the scenario's namespaces. It reads no Slurm or munge file of the machine,
# and its daemons end with the scenario.

# $SLURMD_MEMLOCK, in KiB, becomes the node daemon's soft and hard limit.
slurm_up() {
    local folder=$W/slurm
    mkdir -p "$folder"/{state,spool}
    export SLURM_CONF=$folder/slurm.conf
    cat >"$SLURM_CONF" <<END
ClusterName=lab
SlurmctldHost=node1
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
TmpFS=$W
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MessageTimeout=60
MailProg=/bin/true
NodeName=node1 CPUs=8
PartitionName=all Nodes=node1 Default=YES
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
    (ulimit -l "${SLURMD_MEMLOCK:-hard}" && exec slurmd -D) >"$folder/slurmd.log" 2>&1 &
    local slurmd=$! deadline=$((SECONDS + LIMIT))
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
