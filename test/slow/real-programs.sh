#!/bin/bash
# real-programs.sh MPI4PY_SOURCE [RANKS [OPTION...]]: NetPIPE and mpi4py's own test suite end as they do without the doctor,
# and draw no message. Needs netpipe-openmpi, python3-mpi4py, and the absolute path of that release's source.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../lab/oath.sh"

suite=${1:?usage: real-programs.sh MPI4PY_SOURCE [RANKS [OPTION...]]}/test
LIMIT=1500
# Without the doctor too, the suite crashes 4.1.4 in btl ofi and osc rdma, and its spawn tests hang 4.1.4 and crash 5.0.7.
upstream_defaults
lean_with_tcp
if on_5; then OMPI_MCA_osc=^ucx; else OMPI_MCA_osc=sm,pt2pt; fi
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
    [ "$ours" = "$(grep -aoE "$1" out.stock | sort)" ] || die "without the doctor it ends otherwise: $(tail -n 40 out.stock)"
    echo "Open MPI $VERSION: status $STATUS, $(uniq -c <<<"$ours" | tr -s ' \n' ' ')"
}

unchanged 'Integrity check (passed|failed)' -np 2 NPopenmpi -i -n 5 -u 4194304
expect_status 0

# unittest writes its verdict in pieces, which the ranks would mix. grep passes on whole lines.
# shellcheck disable=SC2016 # for the rank's shell
unchanged 'Ran [1-9][0-9]+ tests|(OK|FAILED) \([^)]*\)' -np "${2:-2}" bash -o pipefail -c '"$@" 2>&1 | grep -av "^[.s]*$"' - \
    /usr/bin/python3 "$suite/runtests.py" --no-builddir -e spawn "${@:3}"
