#!/bin/bash
# Builds the doctor in a temporary folder, and shows real jobs without it, with it, and after its fix.
set -euo pipefail
top=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=contrib/packages.sh
. "$top/contrib/packages.sh"
install_packages "${BUILD_PACKAGES[@]}"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
echo "Building, which takes about two minutes on two cores..."
{
    [ -x "$top/configure" ] || "$top/autogen.sh"
    "$top/configure" --prefix="$work/doctor" CFLAGS=-O0 CXXFLAGS=-O0 && make -j"$(nproc)" install
    mpicc -o app "$top/test/lab/programs/app.c"
} >build.log 2>&1 || { tail -n 30 build.log && exit 1; }

eval "$(doctor/bin/ompi_doctor env)"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# job TITLE MPIRUN_OPTION...
job() {
    local title=$1 status=0
    shift
    printf '\n--- %s\n$ mpirun %s -np 2 ./app\n' "$title" "$*"
    timeout 60 mpirun --oversubscribe "$@" -np 2 ./app >out 2>&1 </dev/null || status=$?
    if grep -aq '^Open MPI doctor: ' out; then
        sed -n '/^Open MPI doctor: /,/^-----/p' out
        echo "(and Open MPI's own message, as above)"
    else
        tr -d '\0' <out | sed -n '/^-----/d; /^ *$/d; 1,16p'
    fi
    echo "(exit status $status)"
    return $status
}

# story TITLE 'OTHER OPTIONS' 'FAULTY OPTION': the fix is taken from the doctor's message, in the faulty option's place.
story() {
    local others faulty fix
    read -ra others <<<"$2"
    read -ra faulty <<<"$3"
    printf '\n\n===== %s\n' "$1"
    job 'Without the doctor' "${others[@]}" "${faulty[@]}" || :
    job 'With the doctor' --mca pml_doctor_enable 1 "${others[@]}" "${faulty[@]}" || :
    read -ra fix < <(grep -aEm1 '^ {16}(--mca|-x) ' out) || { echo "The doctor gave no fix." && exit 1; }
    job 'After its fix' --mca pml_doctor_enable 1 "${others[@]}" "${fix[@]}"
}

ucx='--mca pml ucx --mca opal_common_ucx_tls any --mca opal_common_ucx_devices any'
story '"PML add procs failed"' "$ucx" '-x UCX_TLS=self'
story '"PML ucx cannot be selected"' "$ucx" '-x UCX_TLS=no_such_transport'
story 'A slip of the finger' '' '--mca pml obl'
