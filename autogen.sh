#!/bin/sh
# Writes configure. A release tarball already has it.
set -eu
cd "$(dirname "$0")"
for tool in autoconf automake libtoolize pkg-config; do
    command -v "$tool" >/dev/null || {
        echo "autogen.sh: $tool is missing. On Debian: apt-get install autoconf automake libtool pkg-config" >&2
        exit 1
    }
done
autoreconf --install --warnings=all
