#!/bin/sh
# Packs what installed Debian packages hold, with the libraries that it needs: debian-layer.sh TAR PACKAGE...
set -eu
tar=$1
shift

dpkg --listfiles "$@" | grep -Ev '/(doc|man|locale|bitcode|lintian|info|systemd)/|llvmjit' | while read -r file; do
    [ ! -f "$file" ] || echo "$file"
done >files
{
    cat files
    grep -E '/s?bin/|\.so$' files | xargs ldd 2>/dev/null | grep -o '/[^ ]* (' | tr -d ' ('
} | sort -u | sed 's,^/,,' | tar -chf "$tar" --owner=0 --group=0 -C / -T -
