#!/bin/bash
# series: 4.1
# A send that logs an error and succeeds does not wait for the examination, which is still printed.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
bad_luck
LUCK_BLOCK=/reports launch -np 2 --mca pml_doctor_save problems "$RANK" "$(program deny.c)" refuse "$(program witness.c)" timed-send
expect_status 0
expect_among warning single-copy-denied
[ "$(measured)" -lt $(($(measured out.stock) + 1000)) ] || die "$(measured) ms, and $(measured out.stock) without"
