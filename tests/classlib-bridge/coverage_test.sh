#!/bin/bash
# Every native method of the JDK's java.base has a row: it is implemented, or refused by a named capability.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
java_compile -d . "$root/tests/classlib-bridge/coverage/Unlisted.java" || exit

# With one row held back, that method must be the whole answer. So a scan that finds nothing cannot pass.
held_back='java.lang.Object.hashCode()I'
"$cordon" policy natives | grep -vF "$held_back" >rows
same "$(hotspot Unlisted rows)" "$held_back"
finish
