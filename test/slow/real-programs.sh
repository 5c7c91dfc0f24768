#!/bin/bash
# real-programs.sh MPI4PY_SOURCE [RANKS [OPTION...]]: NetPIPE and mpi4py's own test suite end as they do without the doctor,
# and draw no message. Needs netpipe-openmpi, python3-mpi4py, and the absolute path of that release's source.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../lab/oath.sh"

suite=${1:?usage: real-programs.sh MPI4PY_SOURCE [RANKS [OPTION...]]}/test
LIMIT=1500
# Healthy on both series. On 4.1, Debian's file leaves windows no component, and without it TCP wins on one host.
upstream_defaults
# The suite crashes 4.1.4 inside btl ofi, with or without the doctor.
lean_with_tcp
OMPI_MCA_osc=^ucx
# The only osc for windows on 4.1 refuses MPI_THREAD_MULTIPLE.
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

unchanged 'Ran [1-9][0-9]+ tests|(OK|FAILED) \(.*\)' -np "${2:-2}" /usr/bin/python3 "$suite/runtests.py" --no-builddir "${@:3}"
