#!/bin/bash
# Failures of mpirun itself.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

fails() {
    local text=$1
    shift
    attempt ompi_doctor run -- "$@" "${APP[@]}"
    expect_failure
    expect error launcher-failed "$text"
}

fails 'asks for 999 ranks' mpirun -np 999
fails 'may not run ./absent on node1' mpirun -np 1 ./absent
fails 'refuses to run as root' env -u OMPI_ALLOW_RUN_AS_ROOT mpirun -np 1
fails 'the setting pml twice' mpirun -np 1 --mca pml ob1 --mca pml ucx
fails 'logs in to other hosts' mpirun --mca plm_rsh_agent /absent --host node2
# 5.0 complains of an option on standard output, which `run` does not read.
on_5 || fails 'no option "--bogus"' mpirun --bogus -np 1

printf '#!/bin/sh\necho "Host key verification failed." >&2\nexit 255\n' >refusing-ssh
chmod +x refusing-ssh
fails 'cannot log in' mpirun --mca plm_rsh_agent "$W/refusing-ssh" --host node2

if ! on_5; then
    user_file 'if = "posix_ipv4"\n'
    fails "change line 1 of $HOME/.openmpi/mca-params.conf to \`if = posix_ipv4\`" mpirun -np 1
fi

# Behind a wrapper, or with other hosts, it is less plain that no rank has run.
user_file ''
fails 'asks for 999 ranks' timeout 30 mpirun -np 999
fails 'refuses to run as root' env -u OMPI_ALLOW_RUN_AS_ROOT mpirun --host node1,node2
