#!/bin/bash
# run.sh [NAME...]: runs the scenarios whose path holds one of the names, or all, with the Open MPI and the
# ompi_doctor on PATH. A line "# series: 4.1" limits a scenario to that series, "# series: 5.0" to 5.0 and later, and
# "# series: conda" to conda.sh. Needs root.
set -u
cd "$(dirname "$0")/scenarios" || exit 1
series=$(mpicc --showme:version 2>&1 | sed -n 's/.*Open MPI \([0-9]*\.[0-9]*\).*/\1/p')
[ "$series" = 4.1 ] || series=5.0
results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT

run_one() {
    local log=$results/${1//\//-} started=$SECONDS
    if bash "$1" >"$log" 2>&1; then
        echo "ok    $1 ($((SECONDS - started)) s)"
        touch "$log.passed"
        if [ -n "${LAB_SHOW:-}" ]; then cat "$log"; else sed -n 's/^unsteady: /      &/p' "$log"; fi
    else
        printf 'FAIL  %s\n%s\n' "$1" "$(tr -d '\0' <"$log" | sed 's/^/      /')"
        touch "$log.failed"
    fi
}

for scenario in */*.sh; do
    [ $# = 0 ] || grep -qF -f <(printf '%s\n' "$@") <<<"$scenario" || continue
    ! grep -q '^# series: ' "$scenario" || grep -qxE "# series: ($series${LAB_CONDA:+|conda})" "$scenario" || continue
    while [ "$(jobs -rp | wc -l)" -ge "${LAB_JOBS:-$(($(nproc) + 1))}" ]; do wait -n; done
    run_one "$scenario" &
done
wait

passed=$(find "$results" -name '*.passed' | wc -l)
failed=$(find "$results" -name '*.failed' | wc -l)
echo "lab: $passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" -gt 0 ]
