#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It lays a writable layer in memory over the shared /usr and /etc, and runs the cases.
/bin/busybox --install -s /bin
set -e
while read -r module; do insmod "/modules/$module.ko"; done </modules/order
options=trans=virtio,version=9p2000.L,msize=512000
mkdir /new /layers
mount -t tmpfs -o mode=755 root /new
mount -t tmpfs layers /layers
cd /new
mkdir -p usr etc io proc sys dev run tmp var/tmp
for tree in usr etc; do
    layer=/layers/$tree
    mkdir -p $layer/lower $layer/upper $layer/work
    mount -t 9p -o $options,ro,cache=loose $tree $layer/lower
    mount -t overlay -o lowerdir=$layer/lower,upperdir=$layer/upper,workdir=$layer/work $tree $tree
done
for link in bin sbin lib lib64; do ln -s usr/$link $link; done
mount -t 9p -o $options io io
mount -t proc proc proc
mount -t sysfs sys sys
mount -t devtmpfs dev dev
mkdir dev/pts dev/shm
mount -t devpts pts dev/pts
ln -s /proc/self/fd dev/fd
rm -f etc/hosts etc/resolv.conf
touch etc/hosts
echo 'hosts: files' >etc/nsswitch.conf
cp -a io/doctor /bin/busybox run
export PATH=/run/doctor/bin:/usr/bin:/usr/sbin LANG=C
exec /bin/busybox switch_root /new /bin/bash -c \
    'bash /io/test/slow/soft-roce/cases.sh && touch /io/passed; /run/busybox poweroff -f'
