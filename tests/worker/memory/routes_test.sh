#!/bin/bash
# Every route to memory ends as memory_limit within the limit, and so does any failed allocation while the VM starts
# and loads classes.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
java_compile -d . "$root"/tests/worker/memory/routes/*.java || exit
hotspot Shapes . || exit
hoarder=(-cp .:bomb.jar Hoarder)

expect ok hello --memory 16m "${hoarder[@]}" nothing

for route in objects arrays strings classes hidden stacks virtual direct arena zlib mappings unsafe verifier jar pipes \
    code compiler; do
    megabytes=64 options=(--open-files none)
    [[ $route != co* ]] || megabytes=20 options=(-XX:CompileThreshold=2)
    expect memory_limit '' --memory ${megabytes}m "${options[@]}" "${hoarder[@]}" $route
    same "$report" '*"exception"*' # The guest had an error to catch.
    is_sanitized || same $(($(figure peak_memory_bytes) <= (megabytes + 4) << 20)) 1
done

if ! is_sanitized && [[ $(stat -f -c %T /dev/shm) == tmpfs && -w /dev/shm ]]; then
    TMPDIR=/dev/shm expect ok '' --memory 64m "${hoarder[@]}" alternate
    TMPDIR=/dev/shm expect memory_limit '' --memory 64m "${hoarder[@]}" file
    same "$(figure ram_files)" '[1-9]*'
else
    skip 'files in RAM need /dev/shm, and no sanitizer'
fi

# FAILURE_STEP=1 tries every allocation.
stopped=0
for ((number = 1; number < 40000; number += ${FAILURE_STEP:-1 + number / 5})); do
    for start in 'off nothing' 'on loading'; do
        expect '@(ok|memory_limit)' '*' "-Xshare:${start% *}" -XX:FailAllocation=$number "${hoarder[@]}" "${start#* }"
        [[ $verdict == ok ]] || stopped=$((stopped + 1))
    done
done
same $((stopped > 30)) 1
finish
