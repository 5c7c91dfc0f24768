#!/bin/bash
# run.sh: tests each way to install, but for those that need Open MPI built from source (test/slow/bundled.sh).
# Needs root, Debian's Open MPI on PATH, and the packages that docs/install.md lists.
# shellcheck source=test/install/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/install/source.sh
. "$TOP/test/install/source.sh"
# shellcheck source=test/install/environment.sh
. "$TOP/test/install/environment.sh"
# shellcheck source=test/install/neighbours.sh
. "$TOP/test/install/neighbours.sh"

portable_builds() {
    CXXFLAGS=${CXXFLAGS:--O0} "$TOP/contrib/portable.sh"
    tar -xf ompi-doctor-*-linux-"$(uname -m)".tar.gz
    is_a_good_guest ./*/lib/ompi-doctor
    ls ./*/lib/ompi-doctor/doctor-{4.1,5.0}
    mv ./*.tar.gz "$WORK/portable.tar.gz"
    mv ompi-doctor-*/ "$WORK/portable"
}

portable_serves_debian() { portable_diagnoses "$WORK/portable.tar.gz"; }

portable_serves_conda() {
    conda_openmpi 5.0.11
    portable_diagnoses "$WORK/portable.tar.gz"
}

# Side by side, since the one waits for downloads while the other compiles.
check portable_builds &
check clone_installs
check distcheck_passes
check tarball_installs_without_autotools
check builds_without_ucx_and_libfabric
check debug_layout_is_kept_apart
check configure_names_what_is_missing
check bundle_is_repeatable
check bundle_refuses_other_trees
wait
check portable_serves_debian
check portable_serves_conda
check configure_refuses_conda
check env_refuses_what_does_not_fit
check env_keeps_the_sites_folders
check env_serves_every_open_mpi
check env_leaves_other_mpis_alone
check run_follows_the_program
check site_file_serves_conda 4.1.6
check site_file_serves_conda 5.0.11
check modulefile_loads_and_unloads "$WORK/from-tarball"
check modulefile_loads_and_unloads "$WORK/portable"
summary install
