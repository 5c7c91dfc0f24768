#!/bin/bash
# cost.sh [ROUNDS [SETUP:RANKS...]]: what the doctor on PATH costs a healthy job, as the tables of docs/cost.md.
# Each of the rounds (default 200) times every variant once, in rotating order; 0 gives the counts alone. Naming rows,
# as lean:32, leaves out the rest. Fails if a limit is passed. Needs root, valgrind, strace and PMIx's headers.
# shellcheck source=test/bench/jobs.sh
. "$(dirname "$0")/jobs.sh"

rounds=${1:-200}
rows=("${@:2}")
[[ "$rounds ${rows[*]}" =~ ^(0|[1-9][0-9]*)(\ (lean|ucx|defaults):[1-9][0-9]*)*\ ?$ ]] ||
    die "usage: cost.sh [ROUNDS [{lean|ucx|defaults}:RANKS...]]"
failures=0
declare -A limits=([disabled]=1.02 [enabled]=1.06)

mean_of_ranks() { grep -aE '^BENCH [0-9.]+ [0-9]+$' out | awk -v n="$1" '{ sum += $n } END { print sum / NR }'; }

# Prints the median of the input, and the order statistics that hold it with 95% confidence.
median() {
    sort -g | awk '{ v[NR] = $1 } END { k = int((NR + 1) / 2 - 0.98 * sqrt(NR)); if (k < 1) k = 1
        printf "%.3f %.3f %.3f\n", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[k], v[NR + 1 - k] }'
}

# judge VALUE LIMIT: sets $verdict.
judge() {
    verdict=pass
    awk "BEGIN { exit !($1 <= $2) }" || { verdict=FAIL && failures=$((failures + 1)); }
}

# row TEXT VALUE UNIT [LIMIT]
row() {
    verdict=
    [ $# = 3 ] || judge "${2#-}" "$4"
    printf '| %s | %+d%s | %s | %s |\n' "$1" "$2" "$3" "${4:++$4$3}" "$verdict"
}

# ratio VARIANT: prints the median of its rounds' ratios, and the interval.
ratio() { paste "times.$1" times.absent | awk 'NF == 2 { print $1 / $2 }' | median; }

# time_row SETUP RANKS
time_row() {
    local order=(absent disabled enabled verbose) round variant middle low high
    rm -f times.*
    for ((round = 0; round < rounds; round++)); do
        for variant in "${order[@]}"; do
            # The verbose logs are there for comparison and have no limit, so the first rounds are enough for them.
            [ "$variant" != verbose ] || [ $(($2 == 2 && round < 100)) = 1 ] || continue
            job "$1" "$2" "$variant"
            mean_of_ranks 2 >>"times.$variant"
            [ "$variant" != verbose ] || lines=$(grep -acEv '^(BENCH|$)' out)
        done
        order=("${order[@]:1}" "${order[0]}")
    done
    read -r middle _ < <(median <times.absent)
    printf '| %s | %s | %s | %.1f ms |' "$1" "$2" "$rounds" "$middle"
    for variant in disabled enabled verbose; do
        [ -f times.$variant ] || { printf ' |' && continue; }
        read -r middle low high < <(ratio $variant)
        if [ $variant = verbose ]; then verdict="$lines lines"; else judge "$middle" "${limits[$variant]}"; fi
        printf ' %s (%s-%s) %s |' "$middle" "$low" "$high" "$verdict"
    done
    echo
}

# As count_instructions, each of these sets count[VARIANT...].
count_messages() {
    job "$1" 2 "$2" valgrind -q --tool=callgrind --separate-threads=yes "--callgrind-out-file=$W/calls"
    count[$2 $1]=$(sed -n 's/^totals: //p' calls.2-01)
}

count_calls() {
    job tcp 4 "$1" strace -ff -o "$W/trace.$1"
    cat "trace.$1".* >trace
    count[$1 calls]=$(grep -cEv '^(futex|p?poll|epoll_p?wait|sched_yield|(clock_)?nanosleep|\+\+\+)' trace)
    count[$1 files]=$(grep -cE '^open(at)?\(' trace)
    # The plugin's own folder is listed by Open MPI, as every folder of components is.
    count[$1 scans]=$(grep -E '^open.*O_DIRECTORY' trace | grep -cEv "\"(/proc|/sys|/dev|$W|$(dirname "$(loader_file)"))")
    [ -z "${LAB_KEEP:-}" ] || cp trace "$LAB_KEEP/strace.$1"
}

count_puts() {
    local rank
    for rank in 0 1; do
        # shellcheck disable=SC2046 # several flags
        TOOL_RANK=$rank job tcp 4 "$1" env \
            "LD_PRELOAD=$(program ../../bench/puts.c -shared -fPIC -Wl,--as-needed $(pkg-config --cflags pmix))"
        expect_output 'PUT '
        count[$1 put$rank]=$(awk '/^PUT / { sum += $2 } END { print sum }' out)
    done
}

count_memory() {
    local middle
    read -r middle _ < <(for _ in 1 2 3 4 5; do job lean 2 "$1" && mean_of_ranks 3; done | median)
    count[$1 memory]=${middle%.*}
}

upstream_defaults
echo "Open MPI $VERSION, $(nproc) cores, load $(cut -d' ' -f1 /proc/loadavg)"
if [ "$rounds" != 0 ]; then
    printf '\n| Set-up | Ranks | Rounds | MPI_Init without the plugin | Disabled, limit 1.02 | Enabled, limit 1.06 '
    printf '| Stock verbose logs instead |\n|---|---|---|---|---|---|---|\n'
    [ $# -gt 1 ] || rows=({lean,ucx,defaults}:{2,32})
    for name in "${rows[@]}"; do time_row "${name%:*}" "${name#*:}"; done
    [ $# -le 1 ] || exit $((failures > 0))
fi

for variant in absent enabled; do count_instructions ucx $variant && count_messages ucx $variant && count_messages lean $variant; done
for variant in absent disabled enabled; do count_instructions lean $variant && count_memory $variant; done
hosts 2 2
for variant in absent disabled enabled; do count_calls $variant; done
for variant in absent enabled; do count_puts $variant; done

printf '\n| Added by the doctor | Measured | Limit | |\n|---|---|---|---|\n'
row "Instructions in 1,000 sends and receives, ob1 (${count[absent lean]})" "$(added lean)" '' 0
row "Instructions in 1,000 sends and receives, ucx (${count[absent ucx]})" "$(added ucx)" '' 0
row 'Modex, per rank' "$(added put1)" ' bytes' 32
row 'Modex, per host' $(($(added put0) - $(added put1))) ' bytes' 1024
row 'Private memory per rank' "$(added memory)" ' KiB' 1024
row 'Private memory per rank, disabled' "$(added memory disabled)" ' KiB'
row 'Files opened' "$(added files)" '' 25
row 'Folders listed outside /proc, /sys and /dev' "$(added scans)" '' 0
row "Instructions in MPI_Init, lean (${count[absent init lean]})" "$(added 'init lean')" '' "$MOST_ENABLED"
row 'Instructions in MPI_Init, lean, disabled' "$(added 'init lean' disabled)" '' "$MOST_DISABLED"
row "Instructions in MPI_Init, ucx (${count[absent init ucx]})" "$(added 'init ucx')" ''
row "System calls, waits aside (${count[absent calls]})" "$(added calls)" ''
row 'System calls, disabled' "$(added calls disabled)" ''
[ $failures = 0 ]
