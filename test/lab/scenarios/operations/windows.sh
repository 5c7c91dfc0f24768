#!/bin/bash
# series: 4.1
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp
launch -np 2 "${APP[@]}" window
expect error no-window-component 'pt2pt excluded'
expect_fix_works
launch -np 2 --mca osc ^ucx "${APP[@]}" window threads
expect error no-window-component MPI_THREAD_MULTIPLE
expect_fix_works
