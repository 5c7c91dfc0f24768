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
