#!/bin/bash
# Times `ompi_doctor inspect` (the one on PATH) on 64 ranks of one host, three times for each kind of job, and
# measures for how long it keeps a rank from running. Fails past 5 s or 50 ms. Needs root, and an otherwise idle machine.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../lab/lib.sh"
# shellcheck source=test/lab/inspect.sh
. "$LAB/inspect.sh"
LIMIT=600
GENTLY=()
over=0

# measure NAME STATUS
measure() {
    local times=() started
    settle
    for _ in 1 2 3; do
        started=$EPOCHREALTIME
        inspect "$JOB"
        times+=("$(awk "BEGIN { printf \"%.2f\", $EPOCHREALTIME - $started }")")
        expect_status "$2"
        expect_no_output 'not seen'
        [ "${times[-1]%.*}" -lt 5 ] || over=1
    done
    echo "$1: ${times[*]} s"
}

hang 64 ring
measure 'deadlock' 1
INSPECTOR=("$(program deny.c)" refuse:perf)
measure 'deadlock, without the profiler' 1
INSPECTOR=()
end_job

hang 64 last computes
measure 'at work' 0
end_job

for way in 'with the profiler' 'without the profiler'; do
    job 1 "$HANG" last times-stops
    for _ in $(seq 20); do at_work "$JOB"; done
    let_finish
    gap=$(sed -n 's/^longest stop: //p' job.out)
    echo "longest stop of a rank in 20 inspections $way: $gap microseconds"
    [ "$gap" -lt 50000 ] || over=1
    INSPECTOR=("$(program deny.c)" refuse:perf)
done
exit $over
