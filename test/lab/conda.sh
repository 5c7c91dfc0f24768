#!/bin/bash
# conda.sh [--prepare]: runs the healthy scenarios and those of the five founding cases under conda-forge's Open MPI,
# with its own UCX and libfabric. The ompi_doctor on PATH must have a plugin for 5.0. --prepare only installs that
# Open MPI in $LAB_CACHE, for which it needs micromamba.
set -eu
version=5.0.11
prefix=${LAB_CACHE:-${TMPDIR:-/tmp}/ompi-doctor-lab}/conda-$version

if [ "${1:-}" = --prepare ]; then
    [ -e "$prefix/ready" ] || {
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "openmpi=$version" >/dev/null
        touch "$prefix/ready"
    }
    exit
fi

[ -e "$prefix/ready" ] || { echo "run test/lab/conda.sh --prepare first" && exit 1; }
export PATH=$prefix/bin:$PATH OMPI_CC=gcc LAB_CONDA=$prefix
"$(dirname "$0")/run.sh" healthy/one-host healthy/two-hosts conda/ memory/user-namespaces-ucx ucx/transports \
    libfabric/network-wins.sh loading/component-needs-library | sed 's/^lab: /conda: /'
exit "${PIPESTATUS[0]}"
