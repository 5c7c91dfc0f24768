#!/bin/bash
# `run` leaves the job's input, output, status and signals as they are.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

unset OMPI_MCA_opal_mca_base_component_path PRTE_PKGLIBDIR
RUN=(ompi_doctor run -- mpirun --oversubscribe --bind-to none)

attempt "${RUN[@]}" -np 2 --mca pml ob1 --mca pml_doctor_report always "${APP[@]}"
expect_status 0
expect_output 'Open MPI doctor: selection'
expect_no_output 'ompi_doctor:'

printf 'in\n' | ompi_doctor run -- sh -c 'cat; printf "%s" "$@" >&2; exit 7' sh '[a,b]' -- '' >stdout 2>out
STATUS=$?
expect_status 7
[ "$(cat stdout)" = in ] || die "standard input did not reach standard output"
expect_output '[a,b]--ompi_doctor: no rank loaded the plugin'
expect_silence

ompi_doctor run -- sh -c 'trap "exit 9" TERM; touch started; while sleep 0.1; do :; done' 2>out &
until [ -f started ]; do sleep 0.05; done
kill $!
wait $!
STATUS=$?
expect_status 9

attempt ompi_doctor run -- no-such-launcher
expect_status 127
! compgen -G 'ompi_doctor.*' || die "a folder was left behind"
