# shellcheck shell=bash disable=SC2154 # the variables come from eval
# Checks of `ompi_doctor env` and the modulefile, with the portable tarball in $WORK/portable.

TOOL=$WORK/portable/bin/ompi_doctor
PLUGINS=$WORK/portable/lib/ompi-doctor

# pretend SED_SCRIPT: an Open MPI in ./bin whose ompi_info answers otherwise.
pretend() {
    mkdir -p bin
    printf '#!/bin/sh\nexec /usr/bin/mpirun "$@"\n' >bin/mpirun
    printf '#!/bin/sh\n/usr/bin/ompi_info "$@" | sed "%s"\n' "$1" >bin/ompi_info
    chmod +x bin/*
}

# env_refuses CAUSE ROUTE
env_refuses() {
    refuses "$1" env PATH="$PWD/bin:$PATH" "$TOOL" env
    says "$2"
    never_says export
}

env_refuses_what_does_not_fit() {
    pretend 's/v4\.1\./v4.0./'
    env_refuses 'supports the series 4.1, 5.0 and 6.0' 'openmpi from conda-forge'
    pretend 's/v4\.1\./v6.0./'
    env_refuses 'no plugin fits Open MPI 6.0' --with-openmpi-source
    never_says tarball
    pretend s/debug:no/debug:yes/
    env_refuses 'a debug build, whose layout differs' --with-openmpi-source
    pretend s/dlopen:yes/dlopen:no/
    env_refuses --disable-dlopen 'Rebuild it'
    pretend d
    env_refuses 'does not run' 'Run it'
    printf '#!/bin/sh\necho "HYDRA build details:"\n' >bin/mpirun
    env_refuses MPICH 'openmpi from conda-forge'
    cp /bin/false bin/mpiexec.hydra
    ln -sf mpiexec.hydra bin/mpirun
    env_refuses MPICH 'openmpi from conda-forge'
    refuses 'there is no Open MPI on PATH' env PATH=/nowhere "$TOOL" env
    cp -r "$WORK/portable" a:b
    refuses 'splits paths at ":"' a:b/bin/ompi_doctor env
}

env_keeps_the_sites_folders() {
    local site="$PWD/site components" odd="$PWD/it's \$(false) \"odd\""
    mkdir .openmpi "$site"
    echo "mca_base_component_path = SYSTEM_DEFAULT:$site" >.openmpi/mca-params.conf
    export HOME=$PWD
    eval "$("$TOOL" env)"
    eval "$("$TOOL" env)"
    same "$OMPI_MCA_opal_mca_base_component_path" "SYSTEM_DEFAULT:$site:$PLUGINS"

    cp -r "$WORK/portable" "$odd"
    eval "$("$odd/bin/ompi_doctor" env)"
    same "$OMPI_MCA_opal_mca_base_component_path" "SYSTEM_DEFAULT:$site:$odd/lib/ompi-doctor"

    # Open MPI would never reach a folder after one that is missing.
    eval "$(OMPI_MCA_mca_base_component_path=$site:SYSTEM_DEFAULT:/nowhere "$TOOL" env)"
    same "$OMPI_MCA_opal_mca_base_component_path" "$site:SYSTEM_DEFAULT:$PLUGINS:/nowhere"
}

# modulefile_loads_and_unloads PREFIX
# shellcheck disable=SC2016 # for the user's shell
modulefile_loads_and_unloads() {
    local modules=". /usr/share/modules/init/bash; module use $1/share/modulefiles"
    diagnoses "$modules; module load ompi-doctor"
    as_user "$modules"'; export OMPI_MCA_mca_base_component_path=SYSTEM_DEFAULT:/opt
        module load ompi-doctor; command -v ompi_doctor; echo "loaded $OMPI_MCA_opal_mca_base_component_path"
        module unload ompi-doctor; echo "unloaded $OMPI_MCA_mca_base_component_path, ${OMPI_MCA_opal_mca_base_component_path-unset}."'
    says "$1/bin/ompi_doctor"
    says "loaded SYSTEM_DEFAULT:/opt:$1/lib/ompi-doctor"
    says 'unloaded SYSTEM_DEFAULT:/opt, unset.'
    pretend s/debug:no/debug:yes/
    ! PATH=$PWD/bin:$PATH as_user "$modules; module load ompi-doctor" || die "the module loads without a plugin"
    says 'no plugin fits'
}
