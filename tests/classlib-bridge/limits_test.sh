#!/bin/bash
# The output and disk limits hold by every route that Java has, and a slow reader loses nothing.
set -euo pipefail
# shellcheck source=tests/java/harness.sh
source tests/java/harness.sh
harness_start "$CORDON_BUILD/cordon"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
java_compile -d "$work/classes" tests/classlib-bridge/limits/Filler.java

# expect STATUS ROUTE KIB OPTION...: runs Filler in an empty folder, and checks the status in its report.
expect() {
    rm -rf "$work/folder"
    mkdir "$work/folder"
    (cd "$work/folder" && "$cordon" run --write . --report ../report "${@:4}" -cp ../classes Filler "$2" "$3") \
        2>"$work/stderr" || true
    grep -Eq "\"status\": *\"$1\"" "$work/report" || die "$2 of $3 KiB is not $1: $(cat "$work/report" "$work/stderr")"
}

for route in stream files copy length seek offset map; do
    expect ok $route 800 --disk 1m
    expect disk_limit $route 1600 --disk 1m
    (($(cat "$work/folder"/* | wc -c) <= 1024 * 1024)) || die "$route wrote past the limit"
done

# The class loader opens every jar before it finds the class, and none of them counts.
mkdir "$work/jars"
for number in {1..30}; do
    { printf 'PK\005\006' && head -c 18 /dev/zero; } >"$work/jars/empty$number.jar"
done
"$cordon" run --open-files 8 -cp "$work/jars/*:$work/classes" Filler print 0

hotspot -cp "$work/classes" Filler print 8000 >"$work/expected"
expect output_limit print 8000 --output 123456 >"$work/actual"
head -c 123456 "$work/expected" | cmp - "$work/actual"

read_late() {
    for ((tries = 0; tries < 400; tries++)); do
        [[ ! -e $work/folder/worked ]] || break
        sleep 0.05
    done
    [[ -e $work/folder/worked ]] || die "a thread that waits for the reader holds up the others"
    cmp - "$work/expected"
}
expect ok print-and-work 8000 | read_late
echo "ok   limits"
