#!/bin/bash
# Debian's builds of libraries that rest on sun.misc.Unsafe give HotSpot's results, and none of their accesses is refused.
set -euo pipefail
# shellcheck source=tests/java/harness.sh
source tests/java/harness.sh
harness_start "$CORDON_BUILD/cordon"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

class_path=$(printf '/usr/share/java/%s.jar:' guava gson netty-buffer netty-common protobuf objenesis)$work
java_compile -Xlint:-classfile,-path -cp "$class_path" -d "$work" tests/classlib-bridge/unsafe/libraries/Libraries.java
program=(-cp "$class_path" Libraries 5000 guava gson netty protobuf objenesis)
hotspot --sun-misc-unsafe-memory-access=allow "${program[@]}" >"$work/expected"
"$cordon" run --report "$work/report" "${program[@]}" | diff -u "$work/expected" -
! grep vm_internals "$work/report" || die "an access was refused"
echo "ok   libraries"
