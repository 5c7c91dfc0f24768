#!/bin/bash
# The shell of an interactive step passes SLURM_PTY_PORT on to each srun that is typed in it.
# shellcheck source=test/lab/slurm.sh
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

. "$LAB/slurm.sh"
slurm_up

SLURM_PTY_PORT=4000 start srun --mpi=none -n 4 "${APP[@]}"
expect error wrong-launcher --mpi=pmix

# In that shell itself, a program is meant to run alone. 4.1 refuses to, so only 5.0 gets this far.
if on_5; then
    echo "[ \$SLURM_PROCID != 0 ] || ${APP[*]@Q}" >shell
    with_doctor script -qec 'srun --mpi=none -n 4 --pty bash shell' /dev/null
    expect_output 'APP ok'
    expect_silence
fi
