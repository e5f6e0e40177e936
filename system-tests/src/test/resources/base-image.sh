#!/bin/sh
# Packs a root file system with BusyBox, a Java runtime and the libraries that it needs: base-image.sh JAVA_HOME TAR
set -eu
java=$1

mkdir -p root/bin root/etc root/usr/bin root/opt root/var/lib
mkdir -m 1777 root/tmp
cp "$(command -v busybox)" root/bin/busybox
for applet in $(busybox --list); do
    [ -e "root/bin/$applet" ] || ln -s busybox "root/bin/$applet"
done
echo 'root:x:0:0::/:/bin/sh' >root/etc/passwd
tar -cf "$2" --owner=0 --group=0 -C root .

# RocksDB needs the C++ runtime, which some JVMs have built in, and is made for a glibc that kept the other three apart.
libc=$(ldd "$java/bin/java" | awk '/libc\.so/ { print $3 }')
{
    find -L "$java/bin/java" "$java/release" "$java/conf" "$java/lib" -type f \
        ! -name src.zip ! -name ct.sym ! -name 'classes_*.jsa' ! -path '*/zero/*'
    ldd "$java/bin/java" "$java/lib/server/libjvm.so" "$java/lib/libzip.so" "$(command -v busybox)" 2>/dev/null |
        grep -o '/[^ ]* (' | tr -d ' (' | grep -v "^$java/"
    for name in libstdc++.so.6 libgcc_s.so.1 libpthread.so.0 libdl.so.2 librt.so.1; do
        echo "${libc%/*}/$name"
    done
} | sort -u | sed 's,^/,,' | tar -rhf "$2" --hard-dereference --owner=0 --group=0 -C / -T -
