#!/bin/bash
# `run` knows whether ranks loaded the plugin and judged pml_doctor_expect, also on hosts that share no folder with it.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
on node2 mount -t tmpfs tmpfs "$(mkdir private && echo "$W/private")"
RUN=(env TMPDIR="$W/private" ompi_doctor run -- mpirun --bind-to none "${HOSTS[@]::3}")

attempt "${RUN[@]}" --host node2 --mca pml_doctor_expect pml=ob1 "${APP[@]}"
expect_status 0
expect_no_output doctor

attempt "${RUN[@]}" -np 1 --mca pml_doctor_expect pml=ob1 true
expect_status 1
expect_output 'no rank judged pml_doctor_expect=pml=ob1'
expect_output 'never called MPI_Init'

attempt "${RUN[@]}" -np 1 --mca pml_doctor_enable 0 "${APP[@]}"
expect_status 0
expect_output 'no rank loaded the plugin: the launch line sets pml_doctor_enable=0'
