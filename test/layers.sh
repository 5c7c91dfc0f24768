#!/bin/bash
# The plugin's layers point one way: a folder includes only itself and the folders that are named for it here.
set -u
cd "$(dirname "$0")/../ompi/mca/common/doctor" || exit 1
declare -A may_include=([bridge]='loader' [guest]='' [journal]='bridge guest' [watch]='bridge guest journal'
    [speak]='bridge guest journal')
faults=0

for folder in */; do
    folder=${folder%/}
    [ "$folder" != loader ] || continue
    [ -v "may_include[$folder]" ] || { echo "$folder is no known layer" && exit 1; }
    while IFS=: read -r file header; do
        # Any other header is the core's or Open MPI's.
        if [ -e "$header" ] && [[ " $folder ${may_include[$folder]} " != *" ${header%%/*} "* ]]; then
            echo "$file must not include $header"
            faults=$((faults + 1))
        fi
    done < <(grep -r --include='*.[ch]' --include='*.cc' '^#include "' "$folder" | sed 's/#include "\(.*\)".*/\1/')
done

# A relative path would get past the test above.
! grep -rnE '^#include "(\.\./|.*/\.\./)' --include='*.[ch]' --include='*.cc' . || faults=$((faults + 1))
[ $faults = 0 ]
