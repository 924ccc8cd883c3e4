#!/bin/bash
# Debian's builds of libraries that rest on sun.misc.Unsafe give HotSpot's results, and no access of theirs is refused.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
class_path=$(printf '/usr/share/java/%s.jar:' guava gson netty-buffer netty-common protobuf objenesis)$work
java_compile -Xlint:-classfile,-path -cp "$class_path" -d . \
    "$root/tests/classlib-bridge/unsafe/libraries/Libraries.java" || exit

program=(-cp "$class_path" Libraries 5000 guava gson netty protobuf objenesis)
hotspot --sun-misc-unsafe-memory-access=allow "${program[@]}" >expected || die 'the program fails on HotSpot'
like_hotspot expected "${program[@]}"
same "$(grep -c vm_internals <<<"$report")" 0
finish
