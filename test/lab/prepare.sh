#!/bin/bash
# Puts into $LAB_CACHE what some scenarios need, from Debian 12's archive; both series use the same files:
# a UCX without thread support, and MPICH, unpacked so that it does not compete for the name mpirun.
set -euo pipefail
cache=${LAB_CACHE:-${TMPDIR:-/tmp}/ompi-doctor-lab}
[ ! -e "$cache/mpich/lib/libmpich.so.12" ] || [ ! -e "$cache/ucx-without-threads/lib/libucp.so.0" ] || exit 0
echo "Building a UCX without thread support, and unpacking MPICH, in $cache"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# A private set of package lists leaves the system's sources alone.
mkdir -p lists/partial "$cache/hydra" "$cache"/mpich/{include,lib}
printf '%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian bookworm main\n' deb deb-src >sources.list
apt=(apt-get -qq -o APT::Sandbox::User=root -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$work/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$work")
"${apt[@]}" update
"${apt[@]}" download mpich libmpich12 libmpich-dev libslurm38

for package in ./*.deb; do dpkg -x "$package" unpacked; done
cp -L unpacked/usr/lib/*/libslurm.so.38 unpacked/usr/bin/{hydra_pmi_proxy,mpiexec.hydra} "$cache/hydra"
cp unpacked/usr/include/*/mpich/*.h "$cache/mpich/include"
cp -L unpacked/usr/lib/*/libmpich.so.12 "$cache/mpich/lib"

[ ! -e "$cache/ucx-without-threads/lib/libucp.so.0" ] || exit 0
"${apt[@]}" source ucx >/dev/null
cd ucx-*/
{
    ./autogen.sh &&
        ./configure --prefix="$cache/ucx-without-threads" --disable-static --disable-numa --disable-backtrace-detail \
            --disable-dependency-tracking --without-{verbs,rdmacm,cuda,rocm,knem,xpmem,java,go,fuse3,bfd} \
            CFLAGS='-O0 -w -fpermissive' CXXFLAGS='-O0 -w' &&
        printf '%s\n' src/{ucm,ucs,uct,ucp} | xargs -n 1 make -j"$(nproc)" install -C
} >"$work/log" 2>&1 || { tail -n 30 "$work/log" && exit 1; }
