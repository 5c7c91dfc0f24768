#!/bin/bash
# Failures of mpirun itself.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

fails() {
    local code=$1 text=$2
    shift 2
    attempt ompi_doctor run -- "$@" "${APP[@]}"
    expect_failure
    expect error "$code" "$text"
}

fails not-enough-slots 'asks for 999 ranks' mpirun -np 999
fails program-not-found 'may not run ./absent on node1' mpirun -np 1 ./absent
fails launcher-refuses-root 'refuses to run as root' env -u OMPI_ALLOW_RUN_AS_ROOT mpirun -np 1
fails launch-option-invalid 'the setting pml twice' mpirun -np 1 --mca pml ob1 --mca pml ucx
fails remote-shell-missing 'logs in to other hosts' mpirun --mca plm_rsh_agent /absent --host node2
fails launch-option-invalid --bogus mpirun --bogus -np 1

printf '#!/bin/sh\necho "Host key verification failed." >&2\nexit 255\n' >refusing-ssh
chmod +x refusing-ssh
fails login-refused 'cannot log in' mpirun --mca plm_rsh_agent "$W/refusing-ssh" --host node2

if ! on_5; then
    user_file 'if = "posix_ipv4"\n'
    fails launcher-component-missing "change line 1 of $HOME/.openmpi/mca-params.conf to \`if = posix_ipv4\`" mpirun -np 1
fi

# Behind a wrapper, or with other hosts, it is less plain that no rank has run.
user_file ''
fails not-enough-slots 'asks for 999 ranks' timeout 30 mpirun -np 999
fails launcher-refuses-root 'refuses to run as root' env -u OMPI_ALLOW_RUN_AS_ROOT mpirun --host node1,node2
