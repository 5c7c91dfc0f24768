#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca coll tuned,basic,self "${APP[@]}"
expect error collective-unserved libnbc
expect_fix_works
