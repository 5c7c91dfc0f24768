#!/bin/bash
# series: 5.0
# Three sessions in a row, then MPI_Init with a fourth inside it.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
launch -np 2 "$RANK" "$(program unusual.c)" sessions
expect_healthy
expect_lines 8 'APP session 2'
compgen -G 'reports/*.json' >/dev/null || die "the doctor did not run"
