#!/bin/bash
# Every native method of the JDK's java.base has a row: it is implemented, or refused by a named capability.
set -euo pipefail
# shellcheck source=tests/java/harness.sh
source tests/java/harness.sh
harness_start "$CORDON_BUILD/cordon"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
java_compile -d "$work" tests/classlib-bridge/coverage/Unlisted.java

# With one row held back, that method must be the whole answer. So a scan that finds nothing cannot pass.
held_back='java.lang.Object.hashCode()I'
"$cordon" policy natives | grep -vF "$held_back" >"$work/rows"
unlisted=$(hotspot -cp "$work" Unlisted "$work/rows")
grep -qxF "$held_back" <<<"$unlisted" || die "the scan misses $held_back"
[[ $unlisted == "$held_back" ]] || die $'these natives have no row in classlib-bridge/:\n'"$(grep -vxF "$held_back" <<<"$unlisted")"
echo "ok   coverage"
