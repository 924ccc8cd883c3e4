#!/bin/bash
# A worker that corrupts its queues, or sends any message in any order, harms nothing but itself.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
use_worker rogue

# The supervisor ends in order, with a report that is JSON and an exit status that agrees with it.
survives() {
    run --wall-time 2s --output 100k "$@" </dev/null
    same "$status" "$(figure exit_code)"
    same "$("$cordon" policy suggest "$stage/report" 2>/dev/null)" '{*}'
    same "$(($(cat "$stage/out" "$stage/err" | wc -c) < 102400 + 2048))" 1
}

violations=0
for seed in {1..20}; do
    for way in scribble messages ending; do
        survives $way "$seed"
        [ "$verdict" != violation ] || violations=$((violations + 1))
    done
    expect violation '' packet "$seed"
done
same $((violations >= 20)) 1

for seed in 0 1; do
    expect violation '' deaf "$seed"
    same "$err" '*does not take the file broker?s replies'
done
expect disk_limit '' --disk 100k --write . unfinished 0
expect wall_limit '' --wall-time 200ms hang-up 0
expect cpu_limit '' --cpu-time 300ms flood 0
same "$(($(grep -o '"count"' <<<"$report" | wc -l) <= 256))" 1

# Any file request, on paths in and around one folder that it may write to and one that it may read.
mkdir -p a/b/c/{box,outside,readable}
echo secret >a/b/c/outside/kept
echo public >a/b/c/readable/kept
describe() {
    find "$work" -path '*/c/box' -prune -o -printf '%p %y %m %n %s %T@\n' | sort
}
before=$(describe)
cd a/b/c || exit
for seed in 1 2 3; do
    rm -rf box/*
    expect ok '*wrote*' --write box --read readable files "$seed"
    same "$out" '*public*'
    same "$(grep -c secret <<<"$out")" 0
done
same "$(describe)" "$before"

finish
