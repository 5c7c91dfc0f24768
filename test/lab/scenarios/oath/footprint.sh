#!/bin/bash
# Disabled, the doctor makes no call of its own. Enabled, it opens no connection and holds no descriptor.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
network=listen,bind,connect
anything=$network,socket,clone,clone3,rt_sigaction,sigaltstack,prctl,mkdir,mkdirat,statfs,readlink,readlinkat,uname

# calls LIST: how often the program's first thread makes each.
calls() {
    attempt mpirun -np 1 "$RANK" strace -o trace -e "trace=?${1//,/,?}" "${APP[1]}"
    expect_status 0
    cut -d'(' -f1 trace | sort | uniq -c
}
enabled=$(OMPI_MCA_pml_doctor_enable=1 calls $network)
disabled=$(calls $anything)
uninstall_in 0
[ "$enabled" = "$(calls $network)" ] || die "enabled, it uses the network: $enabled"
[ "$disabled" = "$(calls $anything)" ] || die "disabled, it makes calls: $disabled"
grep -q connect <<<"$disabled" || die "nothing was traced"

: >per-rank
extra_component btl counter -include fcntl.h \
    '-DIN_INIT=for (int d = 0; d < 999; d++) if (fcntl(d, F_GETFD) >= 0) printf("APP descriptor %d\n", d)'
launch -np 1 --mca btl self,counter "${APP[@]}"
expect_output 'APP descriptor 2'
