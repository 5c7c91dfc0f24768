# shellcheck shell=bash
# Ways to change the machine. All act on this scenario's mount namespace only.

SITE_FILE=$(dirname "$(command -v mpirun)")/../etc/openmpi-mca-params.conf
SITE_FILE=$(realpath -eq "$SITE_FILE") || SITE_FILE=/etc/openmpi/openmpi-mca-params.conf

# Debian's site file excludes pml ucx, mtl ofi, btl ofi and more. Open MPI as released does not.
upstream_defaults() {
    grep -Ev '^(pml|mtl|btl|osc) *= *\^' "$SITE_FILE" >site.conf
    mount --bind site.conf "$SITE_FILE"
}

# pml ucx as on an InfiniBand cluster, but over UCX's software transports.
ucx_everywhere() {
    upstream_defaults
    export OMPI_MCA_opal_common_ucx_tls=any OMPI_MCA_opal_common_ucx_devices=any
}

# site_line HOST LINE: that host's site file gets one more line. Call it after `hosts`.
site_line() {
    { cat "$SITE_FILE" && printf '\n%s\n' "$2"; } >"site.$1.conf"
    on "$1" mount --bind "$W/site.$1.conf" "$SITE_FILE"
}

# user_file TEXT: with printf's escapes.
user_file() { printf '%b' "$1" >"$HOME/.openmpi/mca-params.conf"; }

# writable FOLDER
writable() {
    local layer
    layer=$(mktemp -d "$W/layer.XXXX")
    mount -t tmpfs tmpfs "$layer"
    mkdir "$layer/upper" "$layer/work"
    mount -t overlay overlay -o "lowerdir=$1,upperdir=$layer/upper,workdir=$layer/work" "$1" || die "no overlayfs"
}

library() { realpath -s "$(realpath "$(dirname "$(cc -print-file-name="$1")")")/$1"; }

# extra_component FRAMEWORK NAME [FLAG...]: builds programs/component.c as a component that Open MPI finds.
extra_component() {
    local framework=$1 name=$2
    shift 2
    if [ "$SERIES" = 6.0 ]; then
        set -- "$@" -DINTERFACE_MAJOR=3
    elif [ "$SERIES $framework" = '5.0 coll' ]; then
        set -- "$@" -DINTERFACE_MINOR=4
    fi
    mkdir -p components
    cc -shared -fPIC -o "components/mca_${framework}_$name.so" -DFRAMEWORK="$framework" -DNAME="$name" \
        "$LAB/programs/component.c" "$@" || die "the component does not compile"
    [[ $OMPI_MCA_opal_mca_base_component_path == $W/* ]] ||
        export OMPI_MCA_opal_mca_base_component_path=$W/components:$OMPI_MCA_opal_mca_base_component_path
}

# placeholder_device NAME: /dev becomes a private one, which also has an empty file of that name.
placeholder_device() {
    local entry
    mkdir dev
    mount -t tmpfs tmpfs dev
    mkdir dev/shm
    mount -t tmpfs tmpfs dev/shm
    for entry in null zero random urandom; do
        touch dev/$entry
        mount --bind /dev/$entry dev/$entry
    done
    ln -s /proc/self/fd dev/fd
    install -D /dev/null "dev/$1"
    mount --rbind dev /dev
}

# Placeholder /dev and /sys entries for an active Omni-Path port. They get the real libpsm2 past its check
# for hardware; its self and shm devices then work, and its hfi device cannot.
placeholder_hfi1() {
    local entry port=class/infiniband/hfi1_0/ports/1
    placeholder_device hfi1_0
    mkdir class
    for entry in /sys/class/*; do
        [ "$entry" = /sys/class/infiniband ] || { mkdir "class/${entry##*/}" && mount --bind "$entry" "class/${entry##*/}"; }
    done
    mkdir -p $port
    echo '4: ACTIVE' >$port/state
    echo '5: LinkUp' >$port/phys_state
    echo 0x1 >$port/lid
    echo 2 >class/infiniband/hfi1_0/nctxts
    echo 2 >class/infiniband/hfi1_0/nfreectxts
    mount --rbind class /sys/class
}

# A UCX built without --enable-mt, which test/lab/prepare.sh makes.
ucx_without_threads() {
    [ -e "$LAB_CACHE/ucx-without-threads/lib/libucp.so.0" ] || die "run test/lab/prepare.sh first"
    export LD_LIBRARY_PATH=$LAB_CACHE/ucx-without-threads/lib
}

# The component folder becomes a private copy, at the same path, which is left in $COMPONENTS.
private_components() {
    COMPONENTS=$(ompi_info --parsable --path pkglibdir | cut -d: -f3)
    writable "$COMPONENTS"
}

# bridge HOST ADDRESS: as Docker makes one. Its low index puts it before eth0.
bridge() { on "$1" sh -c "ip link add docker0 index 2 type bridge; ip addr add $2/16 dev docker0; ip link set docker0 up"; }

# firewall HOST MATCH: drops incoming TCP that matches, in nftables' words.
firewall() {
    on "$1" nft "add table inet f; add chain inet f i { type filter hook input priority 0; }; add rule inet f i iif eth0 $2 drop" ||
        die "no nftables"
}

# preload_empty NAME: each rank loads a library of that name with nothing in it.
preload_empty() {
    cc -shared -o "$1" -x c /dev/null
    in_each_rank "export LD_PRELOAD=$W/$1"
}

# placeholder_card HOST: its /sys gets an InfiniBand card with one active port, and one that was never cabled. The
# ports' files are in $W/card.HOST. Call `placeholder_device infiniband/uverbs0` before `hosts`, and this after it.
placeholder_card() {
    local class=$W/class.$1 ports=$W/class.$1/infiniband/mlx5_0/ports
    mkdir -p "$class/net" "$class/infiniband_verbs/uverbs0" "$ports"/{1,2}/counters
    echo mlx5_0 >"$class/infiniband_verbs/uverbs0/ibdev"
    ln -s "$ports" "card.$1"
    echo InfiniBand | tee "$ports/1/link_layer" >"$ports/2/link_layer"
    echo '4: ACTIVE' >"$ports/1/state"
    echo '100 Gb/sec (4X EDR)' >"$ports/1/rate"
    echo '1: DOWN' >"$ports/2/state"
    on "$1" sh -c "mount --bind /sys/class/net $class/net && mount --rbind $class /sys/class"
}

# ipv6 N ADDRESS [INTERFACE]: nodeN gets that address, and the link-local one that a real host has too.
ipv6() { on "node$1" sh -c "ip addr add $2/64 dev ${3:-eth0} nodad; ip addr replace fe80::$1/64 dev ${3:-eth0} nodad" || die "no IPv6"; }

# Open MPI's libraries call their own functions directly, as Ubuntu's do. Call it before `hosts`.
linked_like_ubuntu() {
    local library
    for library in $(ldconfig -p | awk '$1 ~ /^lib(mpi|open-pal|open-rte|prrte|pmix)\.so\./ { print $NF }'); do
        /usr/bin/python3 "$LAB/programs/bind_directly.py" "$library" "${library##*/}.direct" || die "cannot rewrite $library"
        mount --bind "${library##*/}.direct" "$library"
    done
}
