#!/bin/bash
# The limits hold for threads on several cores.
set -euo pipefail
# shellcheck source=tests/java/harness.sh
source tests/java/harness.sh
harness_start "$CORDON_BUILD/cordon"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
java_compile -d "$work" tests/worker/runtime/cores/Greedy.java

# expect STATUS RESOURCE OPTION...
expect() {
    "$cordon" run --cpus 2 -XX:+StartAllCarriers --wall-time 60s --report "$work/report" "${@:3}" -cp "$work" Greedy "$2" \
        >"$work/stdout" 2>"$work/stderr" || true
    grep -Eq "\"status\": *\"$1\"" "$work/report" || die "$2 does not end as $1: $(cat "$work/report" "$work/stderr")"
}

expect cpu_limit time --cpu-time 300ms
expect wall_limit time --wall-time 200ms
expect memory_limit memory --memory 32m
expect output_limit output --output 200k
(($(wc -c <"$work/stdout") == 200 * 1024)) || die "the output is not cut at its limit"
echo "ok   limits on several cores"
