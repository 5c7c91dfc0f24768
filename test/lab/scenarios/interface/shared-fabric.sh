#!/bin/bash
# From Open MPI 5.0.10 a component may take over the other's fabric. Its provider is heard all the same.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
cc -shared -fPIC -o libshared_fabric.so "$LAB/programs/shared_fabric.c"
share='int opal_common_ofi_fi_fabric(void *, void *); void *fabric = 0;'
share+='opal_common_ofi_fi_fabric((const void *[]){"open", "network", "efa"}, &fabric)'
extra_component btl sharer "-DIN_INIT=$share" "$W/libshared_fabric.so"
run_job -np 1 --mca btl self,sharer "${APP[@]}"
expect_status 0
expect_report 'any(.[0].facts.candidates[]; .name == "sharer" and .provider == "efa" and .fabric == "network")'
