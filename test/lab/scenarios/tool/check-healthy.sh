#!/bin/bash
# A sound job passes with its transports and figures, and Ctrl-C leaves no process and no file.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2 2
attempt ompi_doctor check -- mpirun --bind-to none "${HOSTS[@]}" --tag-output
[ "$STATUS" = 0 ] || expect_output '[link-slow]'
grep -Eq '^  passed +Job +4 ranks on node\[1-2\]' out || die "the job did not pass"
grep -Eq '^  passed +Set-up' out || die "not every host reported"
grep -Eq "^  node2 +ob1 \($SHM_BTL\) +[0-9.]+ us +[0-9.]+ MB/s" out || die "no figures within node2"
grep -Eq '^  node1 +ob1 \(tcp\) +[0-9.]+ us +[0-9.]+ MB/s$' out || die "no figures between the hosts"

attempt ompi_doctor check -- mpirun -np 1 true
expect_status 2
expect_output 'without a program'
attempt ompi_doctor check -- mpirun -np 1 "${APP[@]}"
expect_status 2
expect_output "remove ${APP[1]}"

extra_component btl stuck -DIN_INIT='fclose(fopen("stuck", "w")); pause()'
set -m
ompi_doctor check -- mpirun -np 2 --oversubscribe >out 2>&1 &
for _ in $(seq 300); do [ -f stuck ] || sleep 0.1; done
kill -INT $!
wait $!
STATUS=$?
expect_status 130
for _ in $(seq 50); do ! grep -qsa 'probe-ran[k]' /proc/[0-9]*/cmdline || sleep 0.1; done
! grep -qsa 'probe-ran[k]' /proc/[0-9]*/cmdline || die "a rank is still running"
[ -z "$(find . -name 'ompi_doctor.*')" ] || die "a folder was left behind"
