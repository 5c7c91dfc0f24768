#!/bin/bash
# series: 4.1
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir bin
ln -s "$(command -v orted)" bin/
start env PATH="$W/bin" "${APP[@]}"
expect error no-remote-shell 'neither ssh nor rsh'
expect_fix_works
