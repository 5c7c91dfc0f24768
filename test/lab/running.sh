# shellcheck shell=bash
# What the scenarios of jobs that crawl or hang after MPI_Init share.
# shellcheck source=test/lab/oath.sh
. "$(dirname "${BASH_SOURCE[0]}")/oath.sh"

lean_with_tcp
# shellcheck disable=SC2034 # for the scenarios
RUNNING=("$RANK" "$(program running.c -fopenmp -pthread)")
CPU=$(taskset -pc $$ | grep -o '[0-9]*' | sed -n 2p)
[ "$(nproc)" -ge 2 ] || die "this takes two CPUs, and there is only CPU $CPU"

# stopped_when CONDITION COMMAND...: runs a job of programs/running.c, and tells it to stop once the condition holds.
stopped_when() {
    local condition=$1
    shift
    rm -f stop
    : >out
    (until eval "$condition"; do sleep 0.1; done && touch stop) &
    local teller=$!
    LAST=("$@")
    with_doctor "$@"
    kill $teller 2>/dev/null
    wait $teller
}

# crawls COMMAND...: a job that runs until the doctor has spoken.
crawls() { stopped_when "grep -aq '^Open MPI doctor: ' out" "$@"; }

# runs_a_while COMMAND...: for as long after MPI_Init, which saves a report, as the doctor takes to find what is there.
runs_a_while() { stopped_when "compgen -G 'reports/*.json' >/dev/null && sleep ${WHILE:-3.5}" "$@"; }
