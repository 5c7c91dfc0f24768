#!/bin/bash
# in-root.sh ROOT FOLDER... -- COMMAND...: runs a command in another Debian root, where each folder appears at
# its own path. By pivot_root, since a chrooted process may not make user namespaces.
set -eu
[ -n "${IN_ROOT:-}" ] || IN_ROOT=1 exec unshare --mount "$0" "$@"
unset IN_ROOT
root=$1 here=$PWD
shift
mount --bind "$root" "$root"
for folder in /proc /sys /dev; do mount --rbind $folder "$root$folder"; done
while [ "$1" != -- ]; do
    mkdir -p "$root$1"
    mount --bind "$1" "$root$1"
    shift
done
shift
cp /etc/hosts /etc/resolv.conf "$root/etc/"
mkdir -p "$root/mnt/old"
cd "$root"
pivot_root . mnt/old
cd "$here"
PATH=/usr/sbin:/usr/bin exec /usr/bin/env "$@"
