#!/bin/bash
# `cordon run` without a VM: its words, standard streams, limits, verdicts and report.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
use_worker wall

lines() {
    printf '%s\n' "$@"
}

usage_error() {
    expect internal_error '' "${@:2}"
    same "$status $err" "125 cordon: internal_error: $1"
}

# ---- Words ----
mkdir lib
touch lib/{b.jar,a.JAR,c.txt}
printf '\xef\xbb\xbf-Da="x y" # comment\r\n--memory 1.5g\r\njob first\r\n' >words
expect ok "$(lines 'class_path .' 'memory 1536m' 'property a=x y' 'argument first' 'argument @words' 'argument -Db')" \
    @words @words -Db
expect ok "$(lines 'class_path x:lib/a.JAR:lib/b.jar' 'memory 256m' 'property b=' 'assertion +' 'assertion -a...')" \
    --class-path='x:lib/*' -Db -ea -da:a... -server job
expect ok '*memory 1344m' -Xmx1g job
expect ok '*memory 64m' -Xmx1g --memory 64MiB job
expect ok '*' -XX:+NoSuchFlag job
same "$err" 'cordon: warning: ignoring the option -XX:+NoSuchFlag'
PASSED=on SECRET=no expect ok "*$(lines 256m 'env PASSED=on' 'env A=2')" \
    --env PASSED --env A=1 --env A=2 --env ABSENT job
echo '{"limits": {"memory": "32m"}, "env": ["A=1"]}' >policy.json
expect ok "*$(lines 'memory 48m' 'env A=1')" --memory 48m --policy policy.json job
expect ok '*memory 32m' --ceiling policy.json job
long=$(seq -s , 20000)
expect ok "*argument $long" job "$long" "$long"

usage_error 'limits.memory is 48m, but the ceiling is 32m' --memory 48m --ceiling policy.json job
usage_error '--memory: 1m is too small to start in; the minimum is *m' --memory 1m job
usage_error "--cpu-time: 'soon' is not a time*" --cpu-time soon job
usage_error "-Xmxlots: 'lots' is not a size*" -Xmxlots job
usage_error 'unknown option --memroy; did you mean --memory?' --memroy=1g job
usage_error 'nothing to run*'
usage_error '--read needs a value' --read
usage_error 'absent: No such file or directory' @absent
usage_error 'absent.json: No such file or directory' --policy absent.json job
CORDON_JDK=$work usage_error '*set CORDON_JDK to the home of a JDK 25' job
TMPDIR=$work/absent usage_error '*set TMPDIR*' file stat x
"$cordon" run --memory 1m --report late.json job 2>/dev/null
same "$(<late.json)" '{"status": "internal_error", "exit_code": 125,*'

# ---- Streams ----
head -c 1000000 /dev/urandom >random
same "$("$cordon" run cat <random | cksum)" "$(cksum <random)"
same "$(head -c 1000000 random | "$cordon" run cat | { sleep 0.2 && cmp - random; } && echo equal)" equal
same "$("$cordon" run count 3000 both 2>&1 | cmp - <(seq 3000) && echo ordered)" ordered
expect ok 1000000 available <random
expect ok '' cat <&-
same "$(echo left | { "$cordon" run count 1 && cat; } | xargs)" '1 left'
same "$("$cordon" run count 200000 | head -n 1; echo "${PIPESTATUS[0]}")" $'1\n0'

# ---- Limits ----
expect ok $'1\n2' --output 4 count 2
expect output_limit 1 --output 3 count 2 both
same "$status $err" $'124 2\ncordon: output_limit: the program ran out of output (--output 3)'
run --output 100001 count 1000000
same "$verdict $(cmp "$stage/out" <(seq 1000000 | head -c 100001) && echo exact)" 'output_limit exact'
expect cpu_limit '' --cpu-time 100ms spin
same "$status $(($(figure cpu_ms) >= 100 && $(figure cpu_ms) < 1000))" '124 1'
expect wall_limit '' --cpu-time 2s --wall-time 100ms sleep
same "$status $(($(figure wall_ms) >= 100))" '124 1'

# A reader that takes nothing does not hold the limits up, and in the end gets all that was written.
worker_has_ended() {
    ! grep -qs . "/proc/$1/task/$1/children"
}
mkfifo slow
"$cordon" run --wall-time 300ms --report stalled.json count 10000000 >slow 2>/dev/null &
{ dd bs=1 count=2 status=none && await worker_has_ended $!; cat; } <slow >stalled
wait $!
same "$? $(<stalled.json)" '124 *wall_limit*'
same "$(cmp stalled <(seq "$(wc -l <stalled)") && echo whole)" whole

if ! is_sanitized; then
    expect ok '' hold 40
    same $(($(figure peak_memory_bytes) >> 20)) '@(39|40|41)'
fi

# ---- Verdicts; the numbers are those of shared/verdict.h ----
expect ok '' finish 1 0
expect exit '' finish 1 124
same "$status $err" '124 '
expect exit '' finish 1 -1
same "$status" 255
expect exception '' finish 2 1 java.io.IOException $'two\nlines "\xff'
same "$status $report" '1 *"exception": {"class": "java.io.IOException", "message": "two\\nlines \\"[?]"}*'
expect rejected '' finish 3 0
same "$status" 1
expect memory_limit '' finish 5 0 java.lang.OutOfMemoryError $'forged\ncordon: ok\e[2J'
same "$err" 'cordon: memory_limit: *: java.lang.OutOfMemoryError: forged[?]cordon: ok[?]?2J'
expect violation '' finish 6 0
expect ok 'denied by the sandbox: grant it with --allow signal (a.B.c)' deny signal a.B.c
same "$("$cordon" policy suggest "$stage/report" | xargs)" '{ natives: { allow: ? signal ? } }'
same "$("$cordon" run --report /dev/stdout count 1 >both && cat both)" $'1\n{"status": "ok"*}'

# A signal ends cordon by that signal, after it has cleaned up.
"$cordon" run --write . fill . 1 0 >ready 2>&1 &
await test -s ready
kill -TERM $!
wait $!
same $? 143

rm "$stage/bin/cordon-worker"
usage_error 'cannot start *cordon-worker: No such file or directory' job
same "$("$cordon" doctor | grep -c FAILED)" 2

finish
