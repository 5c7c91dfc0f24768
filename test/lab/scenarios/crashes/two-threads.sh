#!/bin/bash
# Two threads of a component that crash at once give one message, and the stock status.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
for with_caller in 1 0; do
    extra_component btl faulty "-DIN_INIT=crash_in_two_threads($with_caller)"
    launch -np 2 --mca btl self,faulty "${APP[@]}"
    expect_status 139
    expect error component-crashed 'btl faulty'
done
