#!/bin/bash
# Times `ompi_doctor report` (the one on PATH) on 1,000 and 10,000 hosts' files, made from a real failing run's report.
# Fails past 10 s or 512 MiB, or if ten times the files cost over twenty times the processor time. Needs GNU time.
set -eu
sample=$(dirname "$0")/../reports/schema-1.json
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for hosts in 1000 10000; do
    mkdir "$work/$hosts"
    awk -v hosts=$hosts -v folder="$work/$hosts" 'BEGIN { RS = "\001" } {
        for (n = 0; n < hosts; n++) {
            text = $0
            gsub(/node1/, sprintf("node%05d", n), text)
            gsub(/"ranks": "0-1"/, "\"ranks\": \"" 2 * n "-" 2 * n + 1 "\"", text)
            file = folder "/" n ".json"
            printf "%s", text >file
            close(file)
        } }' "$sample"
    status=0
    /usr/bin/time -q -o "$work/time" -f '%e %U %S %M' ompi_doctor report "$work/$hosts" >"$work/out" || status=$?
    if [ $status != 1 ] || ! grep -q "Where: *ranks 0-$((2 * hosts - 1)) on node\[00000-" "$work/out"; then
        echo "the reports of $hosts hosts were not merged (status $status)" >&2
        exit 1
    fi
    echo "$hosts $(cat "$work/time")" >>"$work/times"
done

awk '{ cpu[NR] = $3 + $4; printf "%5d files: %.2f s, %.2f s of processor time, %.0f MiB\n", $1, $2, cpu[NR], $5 / 1024
       over = $2 >= 10 || $5 >= 512 * 1024 }
     END { exit over || cpu[2] > 20 * cpu[1] }' "$work/times"
