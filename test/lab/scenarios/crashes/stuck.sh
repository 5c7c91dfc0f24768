#!/bin/bash
# A candidate that never returns, and floods the log meanwhile.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

extra_component btl faulty -DIN_INIT='flood_log()'
LIMIT=8 run_job -np 2 --mca pml_doctor_timeout 2 "${APP[@]}"
expect warning component-stuck 'btl faulty' 'cannot register region'
LAST=(mpirun --oversubscribe -np 2 "${APP[@]}")
expect_fix_works
