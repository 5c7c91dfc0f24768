#!/bin/bash
# A filter that kills for calls which Open MPI does not make changes no job's status, and costs no diagnosis.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
export OMPI_MCA_btl_vader_single_copy_mechanism=none
calls=fork,wait,single-copy,unshare,sigqueue
# Debian's 5.0 always loads UCX, which makes these two calls.
if on_5; then export OMPI_MCA_smsc=^cma; else calls+=,prctl,sigaltstack; fi
confined=("$RANK" "$(program deny.c)" "kill:$calls" "${APP[1]}")

launch -np 2 "${confined[@]}" big
expect_healthy
expect_lines 2 'APP ok'

launch -np 2 --mca pml nosuch "${confined[@]}"
expect error unknown-component

for fault in 'segfault()' 'abort()'; do
    extra_component btl faulty "-DIN_INIT=$fault"
    launch -np 2 --mca btl self,faulty "${confined[@]}"
    expect error component-crashed 'btl faulty' 'the calls led through'
    expect_report '.[0].facts.host.seccomp'
done

# Without a standby thread none may be started here, and the fixed text remains.
launch -np 1 --mca btl self,faulty --mca pml_doctor_timeout 0 "${confined[@]}"
expect error component-crashed 'btl faulty'
