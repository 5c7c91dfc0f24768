#!/bin/bash
# The message and the status survive if no file answers the doctor, and one rank never arrives.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
bad_luck
export LUCK_BLOCK=/

in_time -np 2 "${APP[@]}"
expect_lines 2 'APP ok'

in_each_rank '[ $RANK != 2 ] || exec sleep 30'
in_time -np 3 --mca pml nosuch "${APP[@]}"
expect_among error unknown-component

extra_component btl faulty -DIN_INIT='segfault()'
in_time -np 2 --mca btl self,faulty "${APP[@]}"
expect_status 139
expect error component-crashed 'btl faulty'
