#!/bin/bash
# However a component ends the process from inside its own call, there is a message, and the stock status.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
# ends FRAMEWORK CODE WHAT
ends() {
    extra_component "$1" quitter "-DIN_OPEN=$2"
    launch -np 1 --mca "$1" quitter "${APP[@]}"
    expect error cause-unknown "$1 quitter"
    expect_report ".[0].facts.failure | .kind == \"exit\" and .what == \"$3\""
    rm components/*
}
ends btl 'exit(3)' 'exit(3)'
ends pml '_exit(4)' '_exit(4)'
ends coll '_Exit(5)' '_exit(5)'
ends btl 'raise(SIGKILL)' 'raise(9)'
ends btl 'kill(getpid(), SIGKILL)' 'kill(9)'
ends btl 'ompi_rte_abort(6, NULL)' 'ompi_rte_abort(6)'

extra_component btl quitter '-DIN_OPEN=raise(SIGBUS)'
launch -np 1 --mca btl quitter "${APP[@]}"
expect error component-crashed 'btl quitter' SIGBUS

extra_component btl quitter '-DIN_INIT=exit_later()' -Wl,-z,nodelete
in_each_rank 'rm -f started'
APP_AFTER_INIT='touch started; sleep 20' launch -np 1 --mca btl self,quitter "${APP[@]}"
expect_status 7
expect error cause-unknown 'btl quitter'
