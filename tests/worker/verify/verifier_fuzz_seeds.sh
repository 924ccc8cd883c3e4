#!/bin/bash
# The parser's seeds, and composed classes of all versions, with subroutines.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tests/worker/classfile/parser_fuzz_seeds.sh "$1"
"$CORDON_JDK/bin/javac" -d "$work" tests/worker/verify/differential/Composer.java
"$CORDON_JDK/bin/java" -cp "$work" Composer "$1" 400
