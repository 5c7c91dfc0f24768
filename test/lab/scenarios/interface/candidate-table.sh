#!/bin/bash
# pml_doctor_report=always lists every candidate once, however many ranks there are.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

upstream_defaults
launch -np 4 --mca pml_doctor_report always --mca mtl ^ofi "${APP[@]}"
expect_status 0
[ "$(headlines | grep -c ': selection$')" = 1 ] || die "not one table"
for row in 'pml ob1 +selected +20 ' 'pml doctor +outbid +0 ' 'pml ucx +declined .*support level is none' \
    'mtl ofi +excluded' 'btl self +selected' 'coll basic +selected'; do
    grep -aEq "^  $row" out || die "no row '$row'"
done
