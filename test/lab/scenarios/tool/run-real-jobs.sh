#!/bin/bash
# Real jobs under `run`: signals to the group, a reader that leaves, the order of a log, and a flood of lines.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,$SHM_BTL OMPI_MCA_osc=sm
MPIRUN=(mpirun --oversubscribe --bind-to none)
CALLER=$(program caller.c)

# alike FUNCTION: it prints the same with the tool before the launch line as without.
alike() {
    local plain ours
    plain=$("$1")
    ours=$("$1" ompi_doctor run --)
    [ "$ours" = "$plain" ] || die "$1: '$ours' with the tool, and '$plain' without"
}

# A second SIGTERM makes mpirun leave at once, and its ranks' files stay.
group_is_ended() {
    set -m
    rm -f ready.* /dev/shm/*
    "$@" "${MPIRUN[@]}" -np 2 "$CALLER" 'touch ready.$OMPI_COMM_WORLD_RANK; sleep 30' </dev/null >out 2>&1 &
    await test -e ready.0 -a -e ready.1
    kill -TERM -- -$!
    wait $!
    echo "status $?, $(grep -c 'already in progress' out) complaints, and in /dev/shm: $(ls /dev/shm)"
}
alike group_is_ended

reader_leaves() {
    attempt bash -c '"$@" 2>&1 | head -n 1' - "$@" "${MPIRUN[@]}" -np 1 "$CALLER" 'while echo x >&2; do sleep 0.01; done'
    echo "status $STATUS, $(cat out)"
}
alike reader_leaves

log_of_a_lone_process() {
    attempt "$@" "$CALLER" 'for i in $(seq 2000); do echo out $i; echo err $i >&2; done'
    echo "status $STATUS, $(cksum <out)"
}
alike log_of_a_lone_process

# A line of dashes opens a message of Open MPI's, which here never ends.
{ printf -- '-%.0s' $(seq 80) && echo && seq 1000000; } >flood
TIMEFORMAT='%U %S'
processor_ms() {
    { time "$@" "$CALLER" 'cat flood >&2; exit 1' </dev/null 2>&1 | grep -ac '^[0-9]*$' >lines; } 2>&1 |
        awk '{ print int(1000 * ($1 + $2)) }'
}
for launcher in env "${MPIRUN[*]} -np 1"; do
    read -ra line <<<"$launcher"
    plain=$(processor_ms "${line[@]}")
    ours=$(processor_ms ompi_doctor run -- "${line[@]}")
    [ "$(cat lines)" -ge 1000000 ] || die "only $(cat lines) lines arrived"
    [ "$ours" -lt $((2 * plain + 1500)) ] || die "$launcher: $ours ms of processor time with the tool, and $plain without"
done
