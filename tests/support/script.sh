# shellcheck shell=bash disable=SC2034
# For scripts that test `cordon`. Source it, make checks in the empty folder $work, and end with finish. A check that
# fails is printed, and the script goes on. It also has all of tests/java/harness.sh.

# shellcheck source=tests/java/harness.sh
source tests/java/harness.sh
harness_start "${CORDON_BUILD:-build}/cordon"
export CORDON_JDK=$jdk

stage=$(realpath "$(mktemp -d)")
work=$stage/work
checks=0
background=() # Processes to end with the script.
as_user=()    # Words that go before `cordon`.
export TMPDIR=$stage/tmp
mkdir "$stage/bin" "$work" "$TMPDIR"
cd "$work" || exit

clean_up() {
    [ ${#background[@]} -eq 0 ] || kill "${background[@]}" 2>/dev/null
    rm -rf "$stage"
}
trap clean_up EXIT

# ---- Checks ----

# A file has the failures, so that those of a subshell count.
fail() {
    printf '%s:%s: after: %s\n  %s\n  stderr:   %s\n' "$0" "${BASH_LINENO[-2]}" "${command_line:0:300}" "$1" \
        "${err:0:600}" | tee -a "$stage/failures" >&2
    return 1
}

# A misspelled check, or a tool that is missing, must not pass.
command_not_found_handle() {
    fail "$1: command not found"
}

# same ACTUAL PATTERN
same() {
    checks=$((checks + 1))
    # shellcheck disable=SC2053 # the expected text is a pattern
    [[ $1 == $2 ]] || fail "expected: $2"$'\n'"  actual:   ${1:0:600}"
}

# same_files EXPECTED ACTUAL
same_files() {
    same "$(diff -a -U1 "$1" "$2" 2>&1)" ''
}

# await COMMAND...: repeats it until it succeeds. The patience only ends a wait for what will never come.
await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never held: $*" || return
        sleep 0.01
    done
}

# For checks that this machine does not allow.
skip() {
    echo "skipped in ${0#"$root/"}: $1"
}

finish() {
    same "$(ls -A "$TMPDIR")" ''
    [ ! -e "$stage/failures" ] && echo "ok   ${0#"$root/"}: $checks checks"
}

# ---- Running Cordon ----

# use_worker NAME: puts tests/worker/host/NAME_program in the place of the VM.
use_worker() {
    cp "$build/cordon" "$build/cordon-network" "$stage/bin"
    cp "$build/tests/worker/host/$1_program" "$stage/bin/cordon-worker"
    cordon=$stage/bin/cordon
}

# A sanitized worker has a wider filter, an allocator of its own, and no kernel limit on its memory.
is_sanitized() {
    grep -q __asan_init "$build/cordon-worker"
}

# Runs cordon, and sets `status`, `verdict`, `out`, `err` and `report`. The exact output is in $stage/out.
run() {
    command_line="cordon run $*"
    status=0
    : >"$stage/report"
    timeout 120 "${as_user[@]}" "$cordon" run --report "$stage/report" "$@" >"$stage/out" 2>"$stage/err" || status=$?
    out=$(tr -d '\0' <"$stage/out") err=$(tr -d '\0' <"$stage/err") report=$(<"$stage/report")
    verdict=${report#*'"status": "'}
    verdict=${verdict%%'"'*}
}

# expect VERDICT STDOUT WORD...
expect() {
    run "${@:3}"
    same "$verdict: $out" "$1: $2"
}

# like_hotspot EXPECTED WORD...: the run is ok, and its output is exactly that file.
like_hotspot() {
    expect ok '*' "${@:2}"
    same_files "$1" "$stage/out"
}

# The whole part of a number in the latest report. Without one, bash would drop the check that computes with it.
figure() {
    [[ $report =~ \"$1\":\ ([0-9]+) ]] || fail "the report has no $1: ${report:0:600}" || return
    echo "${BASH_REMATCH[1]}"
}

# start_service COMMAND...: the command ends in `serve` and its options. Sets `service_pid`, and CORDON_URL for clients.
start_service() {
    : >"$stage/log"
    "$@" --listen 127.0.0.1:0 2>"$stage/log" &
    service_job=$!
    background+=("$service_job")
    until grep -q '"listening"' "$stage/log" || ! kill -0 "$service_job"; do sleep 0.02; done
    read -r CORDON_URL service_pid < <(jq -r 'select(.event == "listening") | "\(.url) \(.pid)"' "$stage/log")
    [ -n "$CORDON_URL" ] || die "the service did not start: $(<"$stage/log")"
    export CORDON_URL
}

stop_service() {
    kill "$service_pid"
    wait "$service_job"
    same "$?" 0
    unset 'background[-1]'
}
