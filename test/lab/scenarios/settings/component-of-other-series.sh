#!/bin/bash
# Each series lacks a btl that the other has.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

if on_5; then list=self,sm,openib; else list=self,sm; fi
launch -np 2 --mca btl $list "${APP[@]}"
expect error unknown-component
expect_fix_works
