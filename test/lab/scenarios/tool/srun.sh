#!/bin/bash
# `check`, `cure` and `run` under srun.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

# shellcheck source=test/lab/slurm.sh
. "$LAB/slurm.sh"
LIMIT=120
slurm_up

attempt ompi_doctor check -- srun --mpi=pmix -n 2
expect_status 0
grep -Eq '^  passed +Set-up' out || die "the ranks' reports did not arrive"
grep -Eq '^  passed +Messages' out || die "no message was checked"

attempt env OMPI_MCA_pml=obl ompi_doctor cure --launches 1 -- srun --mpi=pmix -n 2
expect_status 1
expect_output '  works  pml=ob1'
expect_output 'export OMPI_MCA_pml=ob1'

attempt ompi_doctor run -- srun --mpi=absent -n 2 "${APP[@]}"
expect error slurm-plugin-missing 'srun --mpi=list'
