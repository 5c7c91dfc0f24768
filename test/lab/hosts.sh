# shellcheck shell=bash
# Hosts made of namespaces: node1, node2... at 10.77.0.N on one bridge. The scenario itself runs on node1.
HOSTS=()

# on HOST COMMAND...
on() {
    local holder
    holder=$(cat "$W/pid.$1")
    shift
    nsenter --target "$holder" --net --uts --ipc --mount --wd="$PWD" "$@"
}

# new_namespaces NAME: a sleeping process that holds them.
new_namespaces() {
    unshare --net --uts --ipc --mount sleep 3600 &
    echo $! >"$W/pid.$1"
    until [ "$(cat /proc/$!/comm)" = sleep ]; do sleep 0.01; done
}

# plug N: gives nodeN its eth0. Equal interface indexes at both ends would delay the link by a second.
plug() {
    on switch ip link add "port$1" index $((100 + $1)) type veth peer name eth0 index 11 netns "$(cat "$W/pid.node$1")"
    on switch ip link set "port$1" master bridge0 up
    # UCX lists /sys/class/net, which must be this namespace's.
    on "node$1" sh -c "hostname node$1; mount -t sysfs sysfs /sys; mount -t tmpfs tmpfs /dev/shm; ip link set lo up
        ip link set eth0 addrgenmode none; ip addr add 10.77.0.$1/24 dev eth0; ip link set eth0 up"
}

first_host() {
    { echo '127.0.0.1 localhost' && for n in $(seq 32); do echo "10.77.0.$n node$n"; done; } >hosts
    mount --bind hosts /etc/hosts
    echo $$ >pid.node1
    new_namespaces switch
    on switch ip link add bridge0 up type bridge
    plug 1
}

# hosts COUNT [SLOTS]: call it after any change to mounts that every host is to have.
hosts() {
    local n list=node1:${2:-1}
    for n in $(seq 2 "$1"); do
        new_namespaces "node$n"
        plug "$n"
        # UCX tells hosts apart by their boot id.
        printf '%08d-2222-4222-8222-222222222222\n' "$n" >"boot_id.$n"
        on "node$n" mount --bind "$W/boot_id.$n" /proc/sys/kernel/random/boot_id
        mkdir -p "tmp.node$n"
        list+=,node$n:${2:-1}
    done
    cat >agent <<END
#!/bin/sh
# Like ssh, passes on none of the caller's environment, save the options of a sanitized build.
while [ "\${1#-}" != "\$1" ]; do shift; done
host=\$1
shift
exec nsenter --target "\$(cat "$W/pid.\$host")" --net --uts --ipc --mount \\
    env -i PATH="$PATH" HOME="$HOME" TMPDIR="$W/tmp.\$host" \\
    ${ASAN_OPTIONS:+ASAN_OPTIONS="$ASAN_OPTIONS"} ${UBSAN_OPTIONS:+UBSAN_OPTIONS="$UBSAN_OPTIONS"} sh -c "\$*"
END
    chmod +x agent
    if on_5; then HOSTS=(--prtemca plm_ssh_agent "$W/agent"); else HOSTS=(--mca plm_rsh_agent "$W/agent"); fi
    # shellcheck disable=SC2034 # read by expect.sh
    MOST_COPIES=$1
    HOSTS+=(--host "$list")
}
