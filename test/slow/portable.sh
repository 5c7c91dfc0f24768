#!/bin/bash
# portable.sh TARBALL [VERSION...]: tries what contrib/portable.sh wrote under the Open MPI on PATH, and under those
# versions from conda-forge. Needs root.
# shellcheck source=test/install/lib.sh
. "$(dirname "$0")/../install/lib.sh"
tarball=$(realpath -e "${1:?usage: portable.sh TARBALL [VERSION...]}") || exit 2
shift

serves_the_one_on_path() { portable_diagnoses "$tarball"; }

serves_conda() {
    conda_openmpi "$1"
    portable_diagnoses "$tarball"
}

check serves_the_one_on_path
for version; do check serves_conda "$version"; done
summary portable
