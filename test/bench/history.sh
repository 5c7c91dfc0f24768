#!/bin/bash
# Times `ompi_doctor history` (the one on PATH) on 100,000 reports, made from a real failing run's: 50,000 jobs of 200
# users on 2,000 hosts in 50 days. One round of each form, which fails past 20 s or 100 MiB. Needs GNU time, jq, and
# 1.6 GB in $TMPDIR.
set -eu
sample=$(dirname "$0")/../reports/schema-1.json
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work"/user{0..199}
for back in {50..1}; do date -u -d "$back days ago" +%F; done >"$work/days"
jq --indent 1 '.time = "@time@" | .job = "@job@" | .facts.job.id = "@job@" | .facts.host.user = "@user@" |
    .facts.host.name = "@host@" | .findings[].hosts = ["@host@"] | .findings[0].code = "@code@"' "$sample" |
    awk -v folder="$work" -v days="$(xargs <"$work/days")" -v codes="$(ompi_doctor explain | cut -d' ' -f1 | head -n 20 | xargs)" '
    BEGIN { RS = "\001"; split(days, day, " "); split(codes, code, " ") } {
        pieces = split($0, piece, /@(time|job|user|host|code)@/)
        for (rest = $0; match(rest, /@(time|job|user|host|code)@/); rest = substr(rest, RSTART + RLENGTH))
            gap[++gaps] = substr(rest, RSTART + 1, RLENGTH - 2)
        srand(1)
        for (n = 0; n < 100000; n++) {
            job = int(n / 2)
            word["job"] = 1000000 + job
            word["time"] = day[int(job / 1000) + 1] "T12:00:00Z"
            word["user"] = n % 2 ? word["user"] : "user" int(rand() * 200)
            word["host"] = sprintf("node%04d", rand() * 2000)
            word["code"] = code[job % 20 + 1]
            stamp = word["time"]
            gsub(/[-:]/, "", stamp)
            file = folder "/" word["user"] "/" stamp "-" word["job"] "-" word["host"] "-" n ".json"
            for (i = 1; i <= pieces; i++) printf "%s%s", piece[i], (i < pieces ? word[gap[i]] : "") >file
            close(file)
        } }'

status=0
# measure EXPECTED OPTION...
measure() {
    local expected=$1
    shift
    /usr/bin/time -o "$work/time" -f '%e %U %S %M' ompi_doctor history "$@" "$work" >"$work/out"
    grep -qF "$expected" "$work/out" || { echo "history $*: the output lacks '$expected'" >&2 && exit 1; }
    awk -v form="${1:-text}" '{ printf "%-13s %5.2f s, %5.2f s of processor time, %3.0f MiB\n", form, $1, $2 + $3, $4 / 1024
        exit $1 >= 20 || $4 >= 100 * 1024 }' "$work/time" || status=1
}
measure '50000 jobs of 200 users left 100000 reports'
measure '"jobs": 50000' --json
measure 'ompi_doctor_reports 100000' --prometheus --html "$work/page.html"
measure '7000 jobs' --since "$(tail -n 7 "$work/days" | head -n 1)"
exit $status
