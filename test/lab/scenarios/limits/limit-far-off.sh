#!/bin/bash
# A library lies on a noexec mount. The loader's words are those for a lack of memory, and the limit is far off.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir mounted
mount -t tmpfs -o noexec tmpfs mounted
echo 'int solver;' | cc -shared -fPIC -x c -o mounted/libsolver.so -
echo 'extern int solver; int main(void) { return solver; }' | cc -x c -o app - -Lmounted -lsolver
ulimit -v $((64 << 20))
LD_LIBRARY_PATH=$W/mounted attempt ompi_doctor run -- mpirun -np 1 ./app
expect_failure
expect error library-missing libsolver.so noexec
