#!/bin/bash
# The loader kills the program before main, so that no rank can report.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir elsewhere
echo 'int needed(void) { return 0; }' | cc -shared -fPIC -o elsewhere/libneeded.so -x c -
echo 'int needed(void); int main(void) { return needed(); }' | cc -o needy -x c - -Lelsewhere -lneeded

attempt ompi_doctor run -- mpirun -np 2 --oversubscribe --mca pml_doctor_output_dir reports ./needy
expect_status 127
expect error library-missing libneeded.so "$W/elsewhere"
[ "$(jq -r ".findings[0].code" reports/*.json)" = library-missing ] || die "no report was saved"

# Alone, behind a wrapper, and as the second program of a job whose first one runs.
attempt ompi_doctor run -- ./needy
expect_status 127
expect error library-missing libneeded.so
attempt ompi_doctor run -- mpirun -np 1 "$RANK" ./needy
expect error library-missing libneeded.so
# 5.0.7's mpirun crashes on a line with two programs, also without the doctor.
if ! on_5; then
    attempt ompi_doctor run -- mpirun --oversubscribe -np 1 "${APP[1]}" : -np 1 ./needy
    expect error library-missing libneeded.so
fi

# On a terminal, and through a pipe.
script -qec 'ompi_doctor run -- mpirun -np 1 ./needy' /dev/null </dev/null | tr -d '\r' >out
expect error library-missing libneeded.so
ompi_doctor run -- ./needy 2>&1 | cat >out
expect error library-missing libneeded.so
