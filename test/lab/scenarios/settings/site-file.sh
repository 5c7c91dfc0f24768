#!/bin/bash
# The site's line is a finding. The same list from the user is a choice.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

site_line node1 'btl = self,tcp'
launch -np 2 "${APP[@]}"
expect warning site-excludes-fast-path openmpi-mca-params.conf
expect_fix_works
launch -np 2 --mca btl tcp,self "${APP[@]}"
expect_healthy
