#!/bin/bash
# Launches that hang are explained, and left running.
# shellcheck source=test/lab/launcher.sh
. "$(dirname "$0")/../../launcher.sh"

hosts 3
# A stand-in for an ssh that wants a password for node3, and is stopped as one in the background is.
mkdir bin
script bin/ssh "case \$* in *node2\\ *ess_base_vpid*) ;; *node2\\ *sh\\ -c*) ;; *BatchMode=yes*)
    echo 'root@node3: Permission denied (publickey,password).' >&2; exit 255;; *) kill -STOP \$\$;; esac
exec $W/agent \"\$@\""
PATH=$W/bin:$PATH hangs error mpirun --host node1,node2,node3 true
expect error login-refused 'wants a password' 'ssh-copy-id node3'
blames node3

ip neighbour add 10.77.0.9 lladdr 02:00:00:00:00:09 dev eth0
hangs error mpirun --host node1,node9 true
expect error host-unreachable '10.77.0.9, port 22' 'waits for node9'

ip rule add to 10.77.0.2 ipproto tcp blackhole
hangs error mpirun "${HOSTS[@]::3}" --host node1,node2 true
expect error call-back-blocked 'node2 cannot connect back to node1' 'ufw allow from 10.77.0.2'
