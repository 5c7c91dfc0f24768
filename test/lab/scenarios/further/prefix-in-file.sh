#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

user_file 'OMPI_MCA_btl = self,tcp\n'
launch -np 2 "${APP[@]}"
expect warning unknown-variable 'line 1'
