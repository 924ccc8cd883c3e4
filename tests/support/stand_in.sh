# shellcheck shell=bash disable=SC2034
# For scripts that run `cordon` with a test-only worker in the place of the VM. Source it, call use_worker, make
# checks in the empty folder $work, and end with finish.

build=${CORDON_BUILD:-$PWD/build}
root=$PWD
stage=$(realpath "$(mktemp -d)")
work=$stage/work
cordon=$stage/bin/cordon
checks=0 failures=0 background=()
export TMPDIR=$stage/tmp
mkdir "$stage/bin" "$work" "$TMPDIR"
cd "$work" || exit

clean_up() {
    [ ${#background[@]} -eq 0 ] || kill "${background[@]}" 2>/dev/null
    rm -rf "$stage"
}
trap clean_up EXIT

use_worker() {
    cp "$build/cordon" "$build/cordon-network" "$stage/bin"
    cp "$build/tests/worker/host/$1_program" "$stage/bin/cordon-worker"
}

# A sanitized worker has a wider filter, and no kernel limit on its memory.
is_sanitized() {
    grep -q __asan_init "$stage/bin/cordon-worker"
}

# Runs cordon, and sets `status`, `verdict`, `out`, `err` and `report`.
run() {
    command_line="cordon run $*"
    status=0
    timeout 60 "${as_user[@]}" "$cordon" run --report "$stage/report" "$@" >"$stage/out" 2>"$stage/err" || status=$?
    out=$(tr -d '\0' <"$stage/out") err=$(tr -d '\0' <"$stage/err") report=$(<"$stage/report")
    verdict=${report#*'"status": "'}
    verdict=${verdict%%'"'*}
}
as_user=()

# same ACTUAL PATTERN
same() {
    checks=$((checks + 1))
    # shellcheck disable=SC2053 # the expected text is a pattern
    [[ $1 == $2 ]] && return
    failures=$((failures + 1))
    printf '%s:%s: after: %s\n  expected: %s\n  actual:   %s\n  stderr:   %s\n' "$0" "${BASH_LINENO[-2]}" \
        "${command_line:0:300}" "$2" "${1:0:600}" "${err:0:600}"
}

# expect VERDICT STDOUT WORD...
expect() {
    run "${@:3}"
    same "$verdict: $out" "$1: $2"
}

# The whole part of a number in the latest report.
figure() {
    local rest=${report#*"\"$1\": "}
    echo "${rest%%[!0-9]*}"
}

finish() {
    same "$(ls -A "$TMPDIR")" ''
    [ $failures -eq 0 ] && echo "ok   ${0#"$root/"}: $checks checks"
}
