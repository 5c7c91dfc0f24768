#!/bin/bash
# The site's lines of docs/install.md turn the doctor on for every job, under mpirun and srun, with no variable set.
# shellcheck source=test/lab/slurm.sh
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean_with_tcp
unset OMPI_MCA_opal_mca_base_component_path PRTE_PKGLIBDIR
doctor=$(dirname "$(loader_file)")
site_file=$(ompi_info --parsable --path sysconfdir | cut -d: -f3)/openmpi-mca-params.conf
cat "$site_file" - >site.conf <<END

pml_doctor_enable = 1
pml_doctor_output_dir = $W/reports
opal_mca_base_component_path = SYSTEM_DEFAULT:$doctor:USER_DEFAULT
END
mount --bind site.conf "$site_file"
if on_5; then
    for file in /usr/lib/*/pmix2/share/pmix-mca-params.conf; do
        sed '/^mca_base_component_path/d' "$file" >pmix.conf
        mount --bind pmix.conf "$file"
    done
fi

serves() {
    attempt "$@" "${APP[@]}"
    expect_status 0
    [ "$(grep -av setpgid out | grep -avc '^APP ')" = 0 ] || die "the job prints more than its own lines"
    compgen -G 'reports/*.json' >/dev/null || die "the doctor did not run"
    OMPI_MCA_pml=obl attempt "$@" "${APP[@]}"
    expect_failure
    expect error unknown-component obl
}

serves_both_launchers() {
    serves srun --mpi=pmix -n 2
    serves mpirun --bind-to none "${HOSTS[@]}" -np 2
}

private_components
. "$LAB/slurm.sh"
slurm_up
hosts 2
serves_both_launchers

# Among Open MPI's own components, it needs no path.
printf '%s\n' "$(grep -v ^opal_mca_base_component_path site.conf)" >site.conf
cp -a "$doctor"/* "$COMPONENTS"
serves_both_launchers
