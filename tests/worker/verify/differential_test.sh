#!/bin/bash
# differential_test.sh [SEED COUNT [JAR...]]: Cordon accepts, refuses and loads what HotSpot does, for COUNT mutants of
# valid classes and COUNT composed ones. A COUNT of 0 compares every class of the jars unchanged.
# With SHOW=all it also lists the refusals that are only worded differently.
set -euo pipefail
# shellcheck source=tests/java/harness.sh
source tests/java/harness.sh
harness_start "${CORDON_BUILD:-build}/cordon"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

(($# > 0)) || set -- 1 2000
java_compile -d "$work" tests/worker/verify/differential/*.java
hotspot -Xmx1g -cp "$work" Trial "$work/record" "$@"
"$cordon" run --read "$work" --memory 1g --cpu-time none --wall-time 30m \
    -cp "$work" Retrial "$work/record" ${SHOW:+all} || die "Cordon and HotSpot disagree"
echo "ok   differential"
