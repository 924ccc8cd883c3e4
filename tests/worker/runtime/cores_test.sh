#!/bin/bash
# The limits hold for threads on several cores.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
java_compile -d . "$root/tests/worker/runtime/cores/Greedy.java" || exit

cores=(--cpus 2 -XX:+StartAllCarriers)
expect cpu_limit '' "${cores[@]}" --cpu-time 300ms Greedy time
expect wall_limit '' "${cores[@]}" --wall-time 200ms Greedy time
expect memory_limit '' "${cores[@]}" --memory 32m Greedy memory
expect output_limit '*' "${cores[@]}" --output 200k Greedy output
same "$(wc -c <"$stage/out")" $((200 * 1024))
finish
