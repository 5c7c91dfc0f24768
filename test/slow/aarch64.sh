#!/bin/bash
# aarch64.sh TARBALL SUITE [NAME...]: runs the founding cases, or the scenarios named, with an AArch64 tarball of
# contrib/portable.sh and the arm64 Open MPI of a Debian suite. QEMU emulates those programs alone: the lab's own tools
# are this machine's. Needs root, x86-64, mmdebstrap, and Linux 6.7, where a user namespace has its own binfmt_misc.
set -euo pipefail
top=$(cd "$(dirname "$0")/../.." && pwd)
[[ $# -ge 2 && -f $1 ]] || { echo "usage: aarch64.sh TARBALL SUITE [NAME...]" >&2 && exit 2; }
tarball=$(realpath "$1") suite=$2
shift 2
if [ $# = 0 ]; then
    set -- healthy/one-host ucx/no-threads-c ucx/transports libfabric/network-wins.sh loading/component-needs-library
    # Under QEMU, 5.0's btl tcp fails to set a socket's time limit, with the doctor or without.
    [ "$suite" != bookworm ] || set -- "$@" healthy/two-hosts crashes/btl-ofi.sh
fi
root=${LAB_CACHE:-${TMPDIR:-/tmp}/ompi-doctor-lab}/arm64-$suite
lib=/usr/lib/aarch64-linux-gnu

in_root() { "$top/test/lab/in-root.sh" "$root" "$top" -- "$@"; }

# The arm64 packages are unpacked and never configured, since their scripts would need the emulator.
make_root() {
    local name
    rm -rf "$root"
    mmdebstrap --quiet --variant=apt --include='qemu-user-static crossbuild-essential-arm64 iproute2 nftables jq procps
        mount hostname openssh-client autoconf automake libtool pkg-config python3 dpkg-dev make' "$suite" "$root"
    # Both series get Debian 12's UCX as the one without threads, as in prepare.sh.
    echo 'deb-src http://deb.debian.org/debian bookworm main' >>"$root/etc/apt/sources.list"
    cd /
    # shellcheck disable=SC2016 # for the root's shell
    in_root bash -ec 'dpkg --add-architecture arm64; cd /tmp; apt-get -qq update
        apt-get -qq install --download-only --no-install-recommends openmpi-bin:arm64 libucx0:arm64
        apt-get -qq download libopenmpi-dev:arm64; apt-get -qq source ucx/bookworm
        for package in /var/cache/apt/archives/*_{arm64,all}.deb ./*.deb; do
            dpkg-deb --fsys-tarfile "$package" | tar -x --skip-old-files --keep-directory-symlink -C /
        done
        ldconfig' >/dev/null
    for name in mpirun mpicc; do ln -sf "$name.openmpi" "$root/usr/bin/$name"; done
    ln -sf aarch64-linux-gnu-gcc "$root/usr/bin/cc"
    ln -sf "$lib/libmpi.so.40" "$root$lib/libmpi.so"
    # shellcheck disable=SC2016 # for the root's shell
    in_root bash -ec 'cd /tmp/ucx-*/; ./autogen.sh
        ./configure --host=aarch64-linux-gnu --prefix=/lab/ucx-without-threads --disable-{static,numa,backtrace-detail} \
            --without-{verbs,rdmacm,cuda,rocm,knem,xpmem,java,go,fuse3,bfd} CFLAGS="-O0 -w -fpermissive" CXXFLAGS="-O0 -w"
        for part in ucm ucs uct ucp; do make -j"$(nproc)" install -C src/$part; done' >"$root/ucx.log" 2>&1
    touch "$root/ready"
}

[ -e "$root/ready" ] || make_root
rm -rf "$root/doctor"
mkdir "$root/doctor"
tar -xf "$tarball" --strip-components=1 -C "$root/doctor"
cd "$top"
# QEMU lacks process_vm_readv, and without it 4.1 needs osc pt2pt for windows.
if [ "$suite" = bookworm ]; then
    export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_osc=^ucx
else
    export OMPI_MCA_smsc=^cma
fi
# shellcheck disable=SC2016 # for the root's shell
in_root unshare --user --map-root-user --mount bash -ec 'mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
    grep ^: /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
    PATH=/doctor/bin:$PATH OMPI_CC=cc LAB_CACHE=/lab LAB_TIMEOUT=200 exec test/lab/run.sh "$@"' - "$@"
