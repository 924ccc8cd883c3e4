#!/bin/bash
# Small classes of the JDK, which between them have every attribute.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$CORDON_JDK/bin/jimage" extract --dir "$work" \
    --include 'regex:/java.base/java/(lang/(constant|ref|runtime)|util/(regex|concurrent/locks))/.*class' "$CORDON_JDK/lib/modules"
find "$work" -type f -size -4096c -exec cp -t "$1" --update {} +
