#!/bin/bash
# release.sh FOLDER [TARBALL]: writes into a new folder the portable tarball, a conda channel, a .deb for Debian 12
# and one for 13, an .rpm, and their checksums. All hold the same binaries, which contrib/portable.sh compiles once at
# -O2. On x86-64 it adds the tarball for AArch64. Given a tarball of portable.sh, it compiles nothing.
# Runs on Debian 12 or later, and needs micromamba.
# PACKAGER, as "Name <address>", goes into the packages. PORTABLE_CACHE keeps the downloads between runs.
set -euo pipefail
contrib=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# shellcheck source=contrib/packages.sh
. "$contrib/packages.sh"
packager=${PACKAGER:-The ompi-doctor contributors <ompi-doctor@example.org>}
# shellcheck source=contrib/steps.sh
. "$contrib/steps.sh"

# sources_in FOLDER: what each recipe starts from.
sources_in() {
    mkdir -p "$1/portable"
    tar --extract --strip-components=1 --directory "$1/portable" --file "$tarball"
    cp "$contrib/packaging/lay-out.sh" "$1"
}

# make_tarball PROCESSOR
make_tarball() { (cd "$release" && PORTABLE_ARCH=$1 CXXFLAGS=-O2 "$contrib/portable.sh" >/dev/null); }

make_conda() {
    local tools=${PORTABLE_CACHE:-$work}/rattler-build
    [ -x "$tools/bin/rattler-build" ] ||
        micromamba create --yes --prefix "$tools" --override-channels --channel conda-forge rattler-build
    sources_in "$work/conda"
    DOCTOR_VERSION=$version DOCTOR_SOURCE=$work/conda "$tools/bin/rattler-build" build --channel conda-forge \
        --recipe "$contrib/packaging/conda" --test skip --no-include-recipe --output-dir "$work/channel"
    mkdir "$release/conda"
    cp -r "$work"/channel/{linux-*,noarch} "$release/conda"
}

# make_deb DEBIAN_RELEASE SUITE
make_deb() {
    local control
    sources_in "$work/debian-$1/source"
    cd "$work/debian-$1/source"
    cp -r "$contrib/packaging/debian" .
    [ "$1" = 12 ] || cp "$contrib/packaging/debian-$1"/* debian
    control=$(<debian/control)
    echo "${control/@PACKAGER@/"$packager"}" >debian/control
    cp portable/LICENSE debian/copyright
    printf 'ompi-doctor (%s) %s; urgency=medium\n\n  * Release %s, packed for Debian %s.\n\n -- %s  %s\n' \
        "$version+deb$1" "$2" "$version" "$1" "$packager" "$(date -R)" >debian/changelog
    DOCTOR_DEBIAN=$1 dpkg-buildpackage --build=binary --no-sign
    mv ../*.deb "$release"
}

make_rpm() {
    sources_in "$work/rpm/SOURCES"
    rpmbuild -bb --define "_topdir $work/rpm" --define "_dbpath $work/rpm/database" --define "doctor_version $version" \
        --define "packager $packager" "$contrib/packaging/ompi-doctor.spec"
    mv "$work"/rpm/RPMS/*/*.rpm "$release"
}

[[ $# = [12] && $1 != -* ]] || die "usage: release.sh FOLDER [TARBALL]"
[ ! -e "$1" ] || die "$1 exists already: name a new folder"
[ $# = 1 ] || [[ -f $2 && ${2##*/} = ompi-doctor-*-linux-$(uname -m).tar.gz ]] ||
    die "$2 is not a tarball that contrib/portable.sh wrote on this kind of machine"
command -v micromamba >/dev/null || die "micromamba is missing: install it, and put it on PATH"
install_packages build-essential debhelper rpm patchelf autoconf automake libtool pkg-config debian-archive-keyring

umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
release=$work/release
mkdir "$release"
if [ $# = 2 ]; then cp "$2" "$release"; else make_tarball "$(uname -m)"; fi
tarball=$(echo "$release"/*.tar.gz)
[[ $# = 2 || $(uname -m) != x86_64 ]] || make_tarball aarch64
version=$(basename "$tarball" | cut -d- -f3)

step "Packing for conda" make_conda
step "Packing for Debian 12" make_deb 12 bookworm
step "Packing for Debian 13" make_deb 13 trixie
step "Packing the .rpm" make_rpm
(cd "$release" && find . -type f -printf '%P\0' | sort -z | xargs -0 sha256sum) >"$work/SHA256SUMS"
mv "$work/SHA256SUMS" "$release"
mkdir -p "$(dirname "$1")"
mv "$release" "$1"
cat "$1/SHA256SUMS"
