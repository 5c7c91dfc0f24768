#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

printf 'btl = self,tcp\r\n' | iconv -t UTF-16 >"$HOME/.openmpi/mca-params.conf"
launch -np 2 "${APP[@]}"
expect warning unreadable-line UTF-16
