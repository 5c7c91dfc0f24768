#!/bin/bash
# The job runs, but one host has lost shared memory.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 3 2
site_line node3 'btl = self,tcp'
launch -np 6 "${APP[@]}"
MOST_COPIES=1 expect warning ranks-differ 'ranks 4-5 on node3' 'no shared memory'
