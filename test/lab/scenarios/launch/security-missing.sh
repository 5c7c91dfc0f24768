#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 env PMIX_MCA_psec=munge "${APP[@]}"
expect error pmix-security-missing munge
expect_fix_works
