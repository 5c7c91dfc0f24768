#!/bin/bash
# btl ofi calls exit() in add_procs when a peer runs without it.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

upstream_defaults
export OMPI_MCA_pml=ob1 OMPI_MCA_osc=sm OMPI_MCA_btl=self,tcp,ofi
export OMPI_MCA_btl_ofi_provider_include=sockets OMPI_MCA_opal_common_ofi_provider_include=sockets
in_each_rank '[ $RANK = 0 ] || export OMPI_MCA_btl=self,tcp'
launch -np 2 "${APP[@]}"
expect_failure
expect_output 'Open MPI doctor: error'
expect_report 'any(.[].facts.failure; .kind == "exit" and .step == "add_procs" and .framework == "btl" and .component == "ofi")'
