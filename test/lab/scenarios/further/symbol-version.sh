#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir new old
echo 'int needed_function(void) { return 0; }' >needed.c
for version in new:2 old:1; do
    echo "NEEDED_${version#*:} { needed_function; };" >map
    cc -shared -fPIC -o "${version%:*}/libneeded.so.1" needed.c -Wl,-soname,libneeded.so.1,--version-script=map
done
extra_component btl extra -DIN_INIT='needed_function()' "$W/new/libneeded.so.1"
launch -np 2 -x LD_LIBRARY_PATH="$W/old:$W/new" --mca btl "self,$SHM_BTL,extra" "${APP[@]}"
expect error symbol-missing NEEDED_2
expect_fix_works
