#!/bin/bash
# A guest with grants talks to loopback servers as HotSpot does, and one without them is refused.
set -euo pipefail
# shellcheck source=tests/java/harness.sh
source tests/java/harness.sh
harness_start "$CORDON_BUILD/cordon"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

java_compile -d "$work/classes" tests/java/support/Check.java tests/classlib-bridge/network/*.java
password=throwaway
"$jdk/bin/keytool" -J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 \
    -keystore "$work/keys" -storepass $password 2>/dev/null

# The server ends with its input, and so with this script.
coproc server { hotspot -cp "$work/classes" Server "$work/keys" $password; }
read -ra ports <&"${server[0]}"

grants=(--read "$work/keys")
for port in "${ports[@]:0:4}"; do
    grants+=(--connect "127.0.0.1:$port")
done
client=(-Djavax.net.ssl.trustStore="$work/keys" "-Djavax.net.ssl.trustStorePassword=$password"
    -cp "$work/classes" Client "${ports[@]}")
hotspot "${client[@]}" >"$work/expected"
"$cordon" run "${grants[@]}" "${client[@]}" | diff -u "$work/expected" -
"$cordon" run "${grants[@]}" --cpus 2 -XX:+StartAllCarriers "${client[@]}" | diff -u "$work/expected" -

"$cordon" run -cp "$work/classes" Refused "${ports[4]}"
"$cordon" run "${grants[@]}" --report "$work/report" -cp "$work/classes" Refused "${ports[4]}"
grep -q "127.0.0.1:${ports[4]}" "$work/report" || die "the report does not name the refused address"

# The kernel's buffers are memory too. One fast connection fits in the smallest limits, and many full ones do not.
buffers=("${grants[@]}" --memory 16m --report "$work/report" -cp "$work/classes" Buffers "${ports[0]}")
[[ $("$cordon" run "${buffers[@]}" stream) == 65536000 ]] || die "a long transfer failed: $(<"$work/report")"
"$cordon" run "${buffers[@]}" linger || die "closing a socket held the VM up"
"$cordon" run "${buffers[@]}" hoard 2>/dev/null || true
grep -q '"memory_limit".*"buffers": [1-9]' "$work/report" || die "buffers are not counted: $(<"$work/report")"
echo "ok   network"
