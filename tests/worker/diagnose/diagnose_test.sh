#!/bin/bash
# What a stopped program leaves behind: stacks, deadlocks, the split of its memory, a profile and a heap dump.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
java_compile -d classes "$root"/tests/worker/diagnose/troubled/*.java || exit

for mode in -Xint -Xmixed; do
    expect cpu_limit '' $mode --cpu-time 0.5s --profile stacks.txt -cp classes Troubled spin
    same "$report" '*"threads": ?{"name": "busy[?]thread", "id": 3, "state": "RUNNABLE", "stack": ?"Troubled.spin(Troubled.java:*)", "Troubled.main(Troubled.java:17)"*'
    same "$(sort -k2 -n stacks.txt | tail -n 1)" 'Troubled.main;Troubled.spin [1-6][0-9][0-9][0-9][0-9][0-9]'
done
expect cpu_limit '' --cpu-time 1s --profile graph.SVG -cp classes Troubled crowd
same "$report" '*"threads": ?{"name": "busy[?]thread"*"state": "WAITING"*"threads_left_out": [1-9]*'
same "$(<graph.SVG)" '<svg *<title>Troubled.main (*<title>Troubled.crowd (*<title>Troubled.spin (*</svg>'
expect internal_error '' --profile absent/file -cp classes Troubled spin
same "$err" '*cannot write the profile to */absent/file: No such file*'

expect ok '*' -verbose:class -Xmx8m -cp classes Troubled recover
same "$out" "*java.lang.Object source: jrt:/java.base*Troubled?Link source: file:$work/classes/*recovered*"

mkfifo input
exec 3<>input
expect wall_limit stuck --wall-time 3s -cp classes Troubled deadlock <input
same "$err" '* wall time ?--wall-time 3s?: deadlock of "left", "right"'
same "$report" '*"name": "right", "id": *, "state": "BLOCKED", "waiting_for": "java.lang.Object", "held_by": "left"*'
same "$report" '*"deadlocks": ??"left", "right"??}'

# As from a terminal, the signal goes to every process of the run.
set -m
"$cordon" run -cp classes Troubled deadlock <input >output &
set +m
background+=($!)
await grep -qs stuck output
kill -QUIT -- "-${background[0]}"
await grep -qs 'Found one' output
echo >&3
wait "${background[0]}"
same "$? $(<output)" $'0 stuck\nFull thread dump*"behind" #*State: WAITING\n*held by "right"\n*deadlock:\n\t"left"\n\t"right"\n\nread 10'
background=()

expect memory_limit '' --memory 48m -cp classes Troubled direct
same "$(($(figure direct) > 2 * $(figure heap)))" 1

dumping=(-Xmx8m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=heap.hprof -cp classes Troubled)
expect memory_limit '' "${dumping[@]}" hoard
same "$report" '*"memory_bytes": {*"classes": [1-9]*"largest_classes": ?{"class": "Troubled?Link", "instances": *'
links=$(figure instances)
same "$(figure bytes)" $((links * 24))
same "$(hotspot -cp classes DumpReader heap.hprof)" \
    "JAVA PROFILE 1.0.2, ids 4, last 2c, dangling 0, marker 1122334455667788, links $links, newest is a root true"

echo earlier >heap.hprof
expect ok recovered "${dumping[@]}" recover
same "$(<heap.hprof) $err" 'earlier cordon: no heap dump in */heap.hprof: File exists'
same "$(grep -c largest_classes <<<"$report")" 0

finish
