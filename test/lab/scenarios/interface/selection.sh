#!/bin/bash
# pml_doctor is a real candidate that never wins, and mtl_doctor one that declines.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

upstream_defaults
launch -np 1 --mca pml_base_verbose 10 --mca mtl_base_verbose 10 "${APP[@]}"
grep -a -A1 'initializing pml component doctor' out | grep -aq 'returned priority 0' || die "no bid of 0"
expect_no_output 'selected doctor'
ompi_info | grep -q 'MCA mtl: doctor' || die "ompi_info does not list mtl doctor"
launch -np 1 --mca mtl_base_verbose 10 --mca mtl_ofi_provider_include tcp "${APP[@]}"
expect_output 'Querying component [doctor]'
launch -np 1 --mca mtl_base_verbose 10 --mca mtl_ofi_provider_include tcp --mca mtl_doctor_enable 0 "${APP[@]}"
expect_no_output 'Querying component [doctor]'
