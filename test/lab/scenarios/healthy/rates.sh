#!/bin/bash
# Failing jobs end in each way as often with the doctor as without, over a fixed number of runs ($LAB_RUNS).
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

RUNS=${LAB_RUNS:-15}
LIMIT=15
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,$SHM_BTL OMPI_MCA_osc=sm

# same_rates NAME ARGUMENT...
same_rates() {
    local line=(mpirun --oversubscribe --bind-to none "${@:2}")
    for _ in $(seq "$RUNS"); do
        attempt "${line[@]}"
        echo "stock $(ending)"
        with_doctor "${line[@]}"
        echo "doctor $(ending)"
    done >endings
    # Chance alone gives a chi-squared over 20 in fewer than one of 100,000 comparisons.
    awk -v runs="$RUNS" -v job="$1" '/^(stock|doctor) / { count[$1, $2]++; all[$2]++ } END {
        for (ending in all) {
            stock = count["stock", ending] + 0; doctor = count["doctor", ending] + 0
            printf "%s: %s in %d of %d runs with the doctor, and in %d without\n", job, ending, doctor, runs, stock
            differs += ending == 0 || (stock - doctor) ^ 2 * 2 * runs > 20 * all[ending] * (2 * runs - all[ending])
        }
        exit differs }' endings || die "the rates differ, or the job did not fail"
}

same_rates 'no pml' -np 3 --mca pml nosuch "${APP[@]}"
same_rates MPI_Abort -np 3 "${APP[@]}" abort
extra_component btl faulty -DIN_INIT='segfault()'
same_rates 'a btl crashes' -np 3 --mca btl "self,$SHM_BTL,faulty" "${APP[@]}"
