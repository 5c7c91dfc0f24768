#!/bin/bash
# real-programs.sh MPI4PY_SOURCE [RANKS [OPTION...]]: NetPIPE and mpi4py's own test suite end as they do without the doctor,
# and draw no message. Needs netpipe-openmpi, python3-mpi4py, and the absolute path of that release's source.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../lab/oath.sh"

suite=${1:?usage: real-programs.sh MPI4PY_SOURCE [RANKS [OPTION...]]}/test
LIMIT=1500
# With or without the doctor, the suite crashes 4.1.4 in btl ofi and osc rdma, and 5.0.7's mpirun in its spawn tests.
upstream_defaults
lean_with_tcp
options=(--no-builddir "${@:3}")
if on_5; then OMPI_MCA_osc=^ucx options+=(-e spawn); else OMPI_MCA_osc=sm,pt2pt; fi
# osc pt2pt refuses MPI_THREAD_MULTIPLE.
export MPI4PY_RC_THREAD_LEVEL=serialized
export OMPI_MCA_mpi_yield_when_idle=1 PYTHONDONTWRITEBYTECODE=1

# unchanged PATTERN COMMAND...: the lines that match are the same with and without the doctor.
unchanged() {
    local ours
    launch "${@:2}"
    expect_silence
    compgen -G 'reports/*.json' >/dev/null || die "the doctor did not run"
    ours=$(grep -aoE "$1" out | sort)
    [ -n "$ours" ] || die "no result"
    [ "$ours" = "$(grep -aoE "$1" out.stock | sort)" ] || die "the results differ"
    echo "Open MPI $VERSION, ${*:2:6}: status $STATUS, $(uniq -c <<<"$ours" | tr -s ' \n' ' ')"
}

unchanged 'Integrity check (passed|failed)' -np 2 NPopenmpi -i -n 5 -u 4194304
expect_status 0

unchanged 'Ran [1-9][0-9]+ tests|(OK|FAILED) \([^)]*\)' -np "${2:-2}" /usr/bin/python3 "$suite/runtests.py" "${options[@]}"
