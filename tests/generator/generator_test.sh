#!/bin/bash
# Generates a random Java program for each seed and checks that Cordon prints the same checksums as HotSpot.
#
#   tests/generator/generator_test.sh [FIRST [LAST]]      the default is seeds 1 to 30
#
#   CORDON_BUILD       the folder that holds cordon (build)
#   CORDON_TEST_MODES  from int, default, comp, eager and stress (all by default), and image
#
# Programs are compiled and run in batches. The sources and outputs of a batch that fails stay in
# $CORDON_BUILD/generated/.
set -euo pipefail
# shellcheck source=tests/java/harness.sh
source "$(dirname "$0")/../java/harness.sh"

batch_size=100

# Prints why a run differs from HotSpot's, if it does. A line of output starts with its seed.
explain() {
    local expected=$1 actual=$2 status=$3 seeds
    seeds=$(diff "$expected" "$actual" | sed -n 's/^< \([0-9]*\) .*/\1/p' | paste -sd' ') || true
    if ((status != 0)); then
        echo "exit status $status; seeds that differ or did not run: ${seeds:-none}"
    elif [[ -n $seeds ]]; then
        echo "seeds that differ: $seeds"
    fi
}

run_batch() {
    local first=$1 last=$2 folder=$work/$1-$2 mode options status problem keep=false
    local program=(-cp "$work/classes:$folder" generator.Generated "$first" "$last")
    rm -rf "$folder"
    mkdir -p "$folder"
    hotspot -cp "$work/classes" generator.Program "$folder" "$first" "$last"
    java_compile -cp "$work/classes" "$folder"/*.java
    hotspot "${program[@]}" >"$folder/hotspot.out"
    for mode in "${modes[@]}"; do
        read -ra options <<<"${mode_options[$mode]} --cpu-time none --wall-time 5m"
        [[ $mode != stress ]] || options+=(-XX:CompileThreshold=20 -XX:CollectEvery=10007)
        if [[ $mode == image ]]; then
            "$cordon" image create "$folder/image" "${options[@]}" "${program[@]}" </dev/null >/dev/null
            options+=(--image "$folder/image")
        fi
        status=0
        "$cordon" run "${options[@]}" "${program[@]}" </dev/null >"$folder/$mode.out" 2>"$folder/$mode.err" || status=$?
        problem=$(explain "$folder/hotspot.out" "$folder/$mode.out" "$status")
        if [[ -z $problem ]]; then
            echo "ok   seeds $first to $last $mode"
            passed=$((passed + 1))
        else
            echo "FAIL seeds $first to $last $mode: $problem"
            head -n 5 "$folder/$mode.err"
            echo "    $cordon run ${options[*]} ${program[*]}"
            failed=$((failed + 1))
            keep=true
        fi
    done
    "$keep" || rm -rf "$folder"
}

first=${1:-1}
last=${2:-${1:-30}}
[[ $first =~ ^[0-9]{1,9}$ && $last =~ ^[0-9]{1,9}$ && $first -le $last ]] || die "usage: ${0##*/} [FIRST [LAST]]"
harness_start "${CORDON_BUILD:-$root/build}/cordon"
work=$build/generated
mkdir -p "$work/classes"
java_compile -d "$work/classes" "$root"/tests/generator/*.java "$root/tests/java/support/Edges.java"

passed=0
failed=0
for ((seed = first; seed <= last; seed += batch_size)); do
    run_batch "$seed" "$((seed + batch_size - 1 < last ? seed + batch_size - 1 : last))"
done
echo "$passed passed, $failed failed"
((failed == 0))
