#!/bin/bash
# The loader needs nothing of Open MPI, and loads the plugin only when the doctor is on.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

readelf --dynamic "$(loader_file)" >out || die "no loader"
expect_no_output 'PATH)'
others=$(sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' out | grep -Ev '^(lib(c|dl|pthread)\.so|ld-linux)')
[ -z "$others" ] || die "it needs $others"
nm --dynamic --undefined-only "$(loader_file)" | grep ' U ' >out
! grep -v @GLIBC out || die "it needs symbols beyond libc's"
nm --dynamic --defined-only "$(loader_file)" >out
expect_lines 6 _doctor_component
[ "$(wc -l <out)" = 6 ] || die "it exports more than its components"

lean
in_each_rank "export LD_DEBUG=files LD_DEBUG_OUTPUT=$W/loaded.\${OMPI_MCA_pml_doctor_enable:-0}"
launch -np 1 "${APP[@]}"
expect_healthy
grep -q 'calling init: .*/mca_[a-z]*_doctor.so' loaded.0.* || die "disabled, the loader is not loaded"
! grep -q plugin_doctor.so loaded.0.* || die "disabled, the plugin is loaded"
grep -qF "calling init: $(plugin_file)" loaded.1.* || die "enabled, the plugin is not loaded"

# Disabled too, a list may name the doctor, and MPI_T finds every variable.
: >per-rank
attempt mpirun -np 1 --mca pml ob1,doctor --mca hook doctor "${APP[@]}"
expect_status 0
for start_of_mpi_t in tools late; do
    attempt mpirun -np 1 "${APP[@]}" $start_of_mpi_t
    expect_output 'RESULT pml_doctor_status=not-run'
    expect_output 'RESULT pml_doctor_diagnosis=[]'
    expect_output 'RESULT mtl_doctor_selected='
done
