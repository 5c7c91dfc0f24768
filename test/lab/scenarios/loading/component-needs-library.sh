#!/bin/bash
# Any component and any library. Unless the job asks for that component, it is only a note.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir elsewhere
echo 'int needed_function(void) { return 0; }' | cc -shared -fPIC -o elsewhere/libneeded.so.3 -xc - -Wl,-soname,libneeded.so.3
extra_component btl extra -DIN_INIT='needed_function()' "$W/elsewhere/libneeded.so.3"
launch -np 2 --mca btl "self,$SHM_BTL,extra" "${APP[@]}"
expect error library-missing 'btl extra' libneeded.so.3
expect_fix_works
launch -np 2 "${APP[@]}"
expect_status 0
expect_silence
# For a file of another CPU, the loader says "No such file or directory".
printf '\025' | dd of=elsewhere/libneeded.so.3 bs=1 seek=18 conv=notrunc status=none
launch -np 2 -x LD_LIBRARY_PATH="$W/elsewhere" --mca btl "self,$SHM_BTL,extra" "${APP[@]}"
expect error library-missing POWER
