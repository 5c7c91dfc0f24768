#!/bin/bash
# `report --anonymize` hides the user and the host in every format, whatever their names look like.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self

# hides USER HOST: neither they nor the parts that follow are left.
hides() {
    local form part
    hostname "$2"
    mkdir -p "people/$1/.openmpi"
    echo 'btl_tcp_lnks = 2' >"people/$1/.openmpi/mca-params.conf"
    HOME=$W/people/$1 USER=$1 with_doctor mpirun --oversubscribe -np 2 "${APP[@]}"
    rm -rf saved
    mv reports saved
    : >"saved/$2.json"
    attempt ompi_doctor report saved --json
    expect_output "${3:-$1}"
    for form in --anonymize '--anonymize --json' '--anonymize --markdown'; do
        # shellcheck disable=SC2086 # two options
        attempt ompi_doctor report saved $form --html page.html
        expect_status 2
        for part; do
            ! grep -aiF -- "$part" out page.html || die "'$part' is left with $form"
        done
    done
}

hides _jsmith Login-West
hides élodie 7oaks lodie
hides "o'brien" gpu07.physics.example.org brien gpu07 physics
hides 'LAB\k.jones' r12n07-ib jones r12n
