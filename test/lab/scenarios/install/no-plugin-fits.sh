#!/bin/bash
# Without a plugin that fits, the job runs as it does without the doctor, which says so in one line if enabled.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
cp -a "$(dirname "$(loader_file)")" doctor
export OMPI_MCA_opal_mca_base_component_path=SYSTEM_DEFAULT:$W/doctor
plugin=doctor/doctor-$SERIES/plugin_doctor.so
# With the suffix of a version that is not yet released, as in 6.0.0a1.
full_version=$(ompi_info --parsable | sed -n 's/^ompi:version:full://p')

# stays_off REASON
stays_off() {
    launch -np 2 "${APP[@]}" big
    expect_status 0
    expect_lines 1 "stays off under this Open MPI $full_version."
    expect_output "$1"
    [ "$(wc -l <out)" = $(($(wc -l <out.stock) + 1)) ] || die "more than one line"
    [ ! -d reports ] || die "it saved a report"
}

echo 'void *ompi_doctor_attach(void) { return 0; }' | cc -shared -fPIC -o "$plugin" -x c -
stays_off 'another release'
echo 'void gone(void); void ompi_doctor_attach(void) { gone(); }' | cc -shared -fPIC -o "$plugin" -x c -
stays_off 'undefined symbol: gone'
rm "$plugin"
stays_off "doctor-$SERIES/plugin_doctor.so"

OMPI_MCA_pml_doctor_enable=1 attempt ompi_info --param pml doctor --level 9
expect_status 0
expect_lines 1 'stays off'
expect_output pml_doctor_status

run_job -np 1 --mca pml_doctor_expect pml=ob1 "${APP[@]}"
expect_failure
expect_no_output APP
