#!/bin/bash
# Under a filter, as in every Docker container, memory that was filled before MPI_Init does not fault in again.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
launch -np 2 "$RANK" "$(program deny.c)" refuse:acct "$(program witness.c)" refault
expect_status 0
[ "$(measured)" -lt $(($(measured out.stock) + 1000)) ] || die "$(measured) faults, and $(measured out.stock) without"
