#!/bin/bash
# Every route to memory ends as memory_limit within the limit, and so does any failed allocation while the VM starts
# and loads classes.
set -euo pipefail
# shellcheck source=tests/java/harness.sh
source tests/java/harness.sh
harness_start "$CORDON_BUILD/cordon"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
java_compile -d "$work" tests/worker/memory/routes/*.java
hotspot -cp "$work" Shapes "$work"

# Runs Cordon and prints the status in its report.
status_of() {
    "$cordon" run --report "$work/report" -cp "$work:$work/bomb.jar" "$@" >"$work/output" 2>&1 || true
    sed -nE 's/.*"status": *"([a-z_]+)".*/\1/p' "$work/report"
}

unexpected() {
    die "$1: $(cat "$work/report" "$work/output")"
}

[[ $(status_of --memory 16m Hoarder nothing) == ok ]] || unexpected "hello world in 16m"

for route in objects arrays strings classes hidden stacks virtual direct arena zlib mappings unsafe verifier jar pipes \
    code compiler; do
    megabytes=64 options=(--open-files none)
    [[ $route != co* ]] || megabytes=20 options=(-XX:CompileThreshold=2)
    [[ $(status_of --memory ${megabytes}m "${options[@]}" Hoarder $route) == memory_limit ]] || unexpected "$route"
    grep -q '"exception"' "$work/report" || unexpected "$route left the guest no error to catch"
    peak=$(sed -nE 's/.*"peak_memory_bytes": *([0-9]+).*/\1/p' "$work/report")
    # A sanitizer's shadow memory counts too.
    [[ $CORDON_BUILD == *asan* ]] || ((peak <= (megabytes + 4) * 1024 * 1024)) || unexpected "$route took too much"
done

if [[ $(stat -f -c %T /dev/shm) == tmpfs && -w /dev/shm && $CORDON_BUILD != *asan* ]]; then
    [[ $(TMPDIR=/dev/shm status_of --memory 64m Hoarder alternate) == ok ]] || unexpected "a file in RAM that fits"
    [[ $(TMPDIR=/dev/shm status_of --memory 64m Hoarder file) == memory_limit ]] || unexpected "a file in RAM"
    grep -q '"ram_files": [1-9]' "$work/report" || unexpected "the VM did not count a file in RAM"
fi

# FAILURE_STEP=1 tries every allocation.
stopped=0
for ((n = 1; n < 40000; n += ${FAILURE_STEP:-1 + n / 5})); do
    for start in 'off nothing' 'on loading'; do
        case $(status_of "-Xshare:${start% *}" -XX:FailAllocation=$n Hoarder "${start#* }") in
        memory_limit) stopped=$((stopped + 1)) ;;
        ok) ;;
        *) unexpected "allocation $n with -Xshare:$start" ;;
        esac
    done
done
((stopped > 30)) || die "only $stopped failed allocations stopped the run"
echo "ok   memory routes"
