#!/bin/bash
# A warning leaves standard output as it is, byte for byte. The launcher's help channel would not, in some runs.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean_with_tcp
for _ in $(seq 12); do
    attempt sh -c "exec mpirun --oversubscribe -np 2 --mca pml_doctor_enable 1 --mca btl_tcp_if_inclde eth0 $(program witness.c) plain >stdout"
    expect warning unknown-variable
    [ ! -s stdout ] || die "standard output has: $(cat -v stdout)"
done
