#!/bin/bash
# The ranks are in a real cgroup with a CPU quota, as in a container.
# shellcheck source=test/lab/running.sh
. "$(dirname "$0")/../../running.sh"

mkdir cgroups
group=$W/cgroups/${W##*/}
if mount -t cgroup -o "$(sed -n 's/^[0-9]*:\(cpu\(,[^:]*\)\?\):.*/\1/p' /proc/self/cgroup)" cgroup cgroups 2>/dev/null &&
    [ -e cgroups/cpu.shares ]; then
    quota() { echo "$1" >"$group/cpu.cfs_quota_us" && echo 16384 >"$group/cpu.shares"; }
else
    { mount -t cgroup2 cgroup2 cgroups && echo +cpu >cgroups/cgroup.subtree_control; } || die "no cgroup has a cpu controller"
    quota() { echo "$1 100000" >"$group/cpu.max" && echo 1600 >"$group/cpu.weight"; }
fi
mkdir "$group"
trap 'rmdir "$group"' EXIT
in_each_rank "echo \$\$ >$group/cgroup.procs"

# The group's high weight lets it use up its quota on a busy machine too.
hosts 2
quota 40000
crawls mpirun --bind-to none "${HOSTS[@]}" -np 2 "${RUNNING[@]}" talk
expect_status 0
expect warning cpu-quota-too-low 'the time of 0.4 CPUs' 'the kernel stopped the ranks' '--cpus=1'

quota 90000
runs_a_while mpirun --bind-to none -np 1 "${RUNNING[@]}" talk
expect_healthy
expect_report '.[0].facts.placement.quota == 0.9'
