#!/bin/bash
# With pml_doctor_timeout=0 there is no thread to hand a crash to, and it still gets the whole report.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
extra_component btl faulty -DIN_INIT='abort()'
launch -np 2 --mca btl self,faulty --mca pml_doctor_timeout 0 "${APP[@]}"
expect error component-crashed 'btl faulty' 'the calls led through'
expect_report '.[0].facts.host.examined'
