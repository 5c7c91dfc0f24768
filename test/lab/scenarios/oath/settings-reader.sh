#!/bin/bash
# From a seeded file, the doctor reads the very settings that Open MPI's parser does.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
RANDOM=${LAB_SEED:-1}
add_one_of() { printf '%b' "${@:RANDOM % $# + 1:1}"; }
mkdir -p other/.openmpi
file=$W/other/.openmpi/mca-params.conf
{
    for line in $(seq 200); do
        add_one_of '' '' '' ' ' '\t' '# ' '// ' 'export ' '\xef\xbb\xbf' '\xc2\xa0' '/* x */ ' '/* x\ny = z */' '$'
        printf 'name_%d' "$line"
        add_one_of '=' '=' ' = ' '\t=  ' ': ' ' ' '=='
        add_one_of '' ob1 ^a,b '"x y"' "'q'" 'v # why' '\xe2\x80\x9cx' /a//b
        add_one_of '\n' '\n' ' \t\n' '\r\n' '\n\n' '\r\n\r\n' "\n--mca option_$line 1\n"
    done
    printf '# name_0 = without a line end'
} >"$file"

in_each_rank "export HOME=$W/other && exec 2>/dev/null"
run_job -np 1 "$RANK" "$(program read_settings.c)" "$file"
expect_status 0
sed -n 's/^READ //p' out | sed 's/\r\r$/\r/' | sort >theirs
jq -r --arg file "$file" '.facts.settings[] | select(.file == $file) | "\(.name)=\(.value // "")"' reports/*.json |
    sort >ours
diff theirs ours >out || die "the readings differ"
[ "$(wc -l <ours)" -gt 80 ] || die "too few settings were read"
