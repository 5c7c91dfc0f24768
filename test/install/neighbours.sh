# shellcheck shell=bash disable=SC2016 # for the user's shell
# Checks on a machine with several MPIs, with the portable tarball in $WORK/portable.

# env_of_conda VERSION: what `env` prints with that Open MPI on PATH.
env_of_conda() { (conda_openmpi "$1" && "$TOOL" env); }

env_serves_every_open_mpi() {
    local lines
    lines=$(env_of_conda 5.0.11)
    same "$("$TOOL" env)" "$lines"
    same "$(env_of_conda 4.1.6)" "$lines"
    diagnoses "$lines"
    conda_openmpi 4.1.6
    diagnoses "$lines"
}

# is_unchanged COMMAND: it succeeds and prints the same after `env` as before.
is_unchanged() {
    as_user "$1" || die "$1 fails without the doctor: $(cat out)"
    sort out >stock
    as_user "$(cat lines); $1" || die "$1 fails: $(cat out)"
    sort out | diff stock -
}

open_mpi_is_unchanged() {
    OMPI_CC=gcc mpicc -o app "$TOP/test/lab/programs/app.c"
    is_unchanged "$JOB ./app"
    says 'APP ok rank=1'
    is_unchanged ./app
}

# conda-forge's 4.1.6 has a PMIx 3 of its own, its 5.0.11 a separate PMIx 5, and Debian's Open MPI a PMIx 4.
env_leaves_other_mpis_alone() {
    env_of_conda 5.0.11 >lines
    open_mpi_is_unchanged
    (
        conda_openmpi 4.1.6
        open_mpi_is_unchanged
    )
    (
        conda_openmpi 5.0.11
        open_mpi_is_unchanged
        is_unchanged 'prterun -n 1 echo started'
    )
    conda_package mpich 5
    # One write for each line, so that the ranks' lines cannot mix.
    printf '%s\n' '#include <mpi.h>' '#include <unistd.h>' '#define LINE "MPICH " MPICH_VERSION "\n"' \
        'int main(void) { MPI_Init(0, 0); write(1, LINE, sizeof LINE - 1); return MPI_Finalize(); }' >hello.c
    MPICH_CC=gcc mpicc -o hello hello.c -Wl,-rpath,"$WORK/conda-mpich-5/lib"
    is_unchanged 'mpiexec -n 2 ./hello'
    says 'MPICH 5'
}

# A program of conda-forge's 5.0, with Debian's 4.1 on PATH. It runs alone: under that mpirun it fails about one
# start in ten on a busy machine, also without the doctor.
run_follows_the_program() {
    (conda_openmpi 5.0.11 && OMPI_CC=gcc mpicc -o app "$TOP/test/lab/programs/app.c")
    as_user ./app || die "the job fails without the doctor: $(cat out)"
    sort out >stock
    as_user "$TOOL run -- ./app" || die "the job fails: $(cat out)"
    says 'APP ok rank=0'
    sort out | diff stock -
    ! as_user "OMPI_MCA_pml=obl OMPI_MCA_pml_doctor_output_dir=~/reports $TOOL run -- ./app" || die "the job was to fail"
    says 'Open MPI doctor: error [unknown-component]'
    never_says 'no rank loaded'
    grep -q '"open_mpi": "5.0.11"' home/reports/*.json
}

# site_file_serves_conda VERSION: the two lines of docs/install.md. The lab tries them on Debian, and under srun.
site_file_serves_conda() {
    conda_openmpi "$1"
    SITE_FILE=$(ompi_info --parsable --path sysconfdir | cut -d: -f3)/openmpi-mca-params.conf
    OMPI_CC=gcc mpicc -o app "$TOP/test/lab/programs/app.c"
    as_user "$JOB ./app"
    sort out >stock
    # The file is a hard link into conda's cache, so it is moved aside and not written to.
    mv "$SITE_FILE" "$SITE_FILE.stock"
    trap 'mv "$SITE_FILE.stock" "$SITE_FILE"' EXIT
    cat "$SITE_FILE.stock" - >"$SITE_FILE" <<END

opal_mca_base_component_path = SYSTEM_DEFAULT:$PLUGINS:USER_DEFAULT
pml_doctor_enable = 1
END
    as_user "$JOB ./app" || die "the job fails: $(cat out)"
    sort out | diff stock -
    ! as_user "$JOB --mca pml obl ./app" || die "the job was to fail"
    says 'Open MPI doctor: error [unknown-component]'
}
