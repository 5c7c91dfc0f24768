#!/bin/bash
# other-series.sh PLUGIN_FOLDER: a lib/ompi-doctor that was built for another series stays inert, and says so in one
# line if enabled.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../lab/oath.sh"

export OMPI_MCA_opal_mca_base_component_path=SYSTEM_DEFAULT:${1:?usage: other-series.sh PLUGIN_FOLDER}
launch -np 2 "${APP[@]}" big window
expect_status 0
expect_lines 1 "stays off under this Open MPI $VERSION"
[ "$(wc -l <out)" = $(($(wc -l <out.stock) + 1)) ] || die "more than one line"
[ ! -d reports ] || die "it saved a report"
echo "Open MPI $VERSION: inert, with one line"
