#!/bin/bash
# A warning goes to the user's standard error, and never into what the program has put at descriptor 2.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean_with_tcp
own=$(program own_stderr.c)

# A misspelt variable draws a warning in MPI_Init, and the window that osc sm refuses draws one later.
for how in file pipe socket closed; do
    run_job -np 1 --mca btl_tcp_if_inclde eth0 "$own" before $how
    expect_status 0
    expect_output 'APP foreign bytes 0'
    expect_report 'any(.[].findings[]; .code == "unknown-variable")'
    run_job -np 1 "$RANK" "$own" after $how
    expect_status 0
    expect_output 'APP foreign bytes 0'
    expect_report 'any(.[].findings[]; .code == "no-window-component")'
done
run_job -np 1 --mca btl_tcp_if_inclde eth0 "$RANK" "$own" before file
expect_output 'APP foreign bytes 0'
OMPI_MCA_btl_tcp_if_inclde=eth0 with_doctor "$own" before file
expect_output 'APP foreign bytes 0'

for how in full broken; do
    in_time -np 1 --mca btl_tcp_if_inclde eth0 "$own" before $how
    expect_status 0
done

# The user's own redirections.
OMPI_MCA_btl_tcp_if_inclde=eth0 with_doctor bash -c "${APP[1]} 2>log; cat log"
expect warning unknown-variable
with_doctor mpirun -np 1 --mca pml nosuch sh -c "exec ${APP[1]} 2>log"
grep -aq 'Open MPI doctor: error' log || die "a wrapper's log lacks the error"
