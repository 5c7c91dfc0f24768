#!/bin/bash
# The user's verbose, UCX and libfabric logs lose no line, and gain only those that name the doctor.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

# One job below provokes a warning of UCX, which the doctor would explain.
export OMPI_MCA_pml_doctor_ignore=ucx-transport-unavailable

ucx_everywhere
log_to_files

# logs_match TEXT ARGUMENT...: the text proves that the log was on.
logs_match() {
    launch -np 1 "${@:2}" "${APP[@]}" self window
    expect_status 0
    grep -aq -- "$1" log.0 || die "the log lacks '$1'"
    expect_same_log log.0 log.1
}

verbose=()
for framework in pml mtl btl osc coll; do verbose+=(--mca "${framework}_base_verbose" 100); done
logs_match 'select: init returned priority' "${verbose[@]}" --mca opal_common_ucx_verbose 10
logs_match 'UCX  INFO' --mca pml ucx --mca btl self --mca pml_base_verbose 5 -x UCX_LOG_LEVEL=info -x UCX_NO_SUCH=1
logs_match 'UCX  WARN' --mca pml ucx --mca btl self --mca opal_common_ucx_verbose 1 -x UCX_TLS=self,tcp,nosuch
logs_match 'libfabric:' --mca pml cm --mca mtl ofi --mca mtl_ofi_provider_include 'tcp;ofi_rxm' -x FI_LOG_LEVEL=info
