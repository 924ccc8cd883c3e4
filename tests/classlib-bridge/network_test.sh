#!/bin/bash
# A guest with grants talks to loopback servers as HotSpot does, and one without them is refused.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
java_compile -d classes "$root/tests/java/support/Check.java" "$root"/tests/classlib-bridge/network/*.java || exit
password=throwaway
jdk_tool keytool -genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -keystore keys -storepass $password \
    2>/dev/null

# The server ends with its input, and so with this script.
coproc server { hotspot -cp classes Server keys $password; }
read -ra ports <&"${server[0]}" || die 'the server did not start'

grants=(--read keys)
for port in "${ports[@]:0:4}"; do
    grants+=(--connect "127.0.0.1:$port")
done
client=(-Djavax.net.ssl.trustStore=keys "-Djavax.net.ssl.trustStorePassword=$password" -cp classes Client "${ports[@]}")
hotspot "${client[@]}" >expected || die 'the client fails on HotSpot'
like_hotspot expected "${grants[@]}" "${client[@]}"
like_hotspot expected "${grants[@]}" --cpus 2 -XX:+StartAllCarriers "${client[@]}"

expect ok '' -cp classes Refused "${ports[4]}"
expect ok '' "${grants[@]}" -cp classes Refused "${ports[4]}"
same "$report" "*127.0.0.1:${ports[4]}*"

# The kernel's buffers are memory too. One fast connection fits in the smallest limits, and many full ones do not.
buffers=("${grants[@]}" --memory 16m -cp classes Buffers "${ports[0]}")
expect ok 65536000 "${buffers[@]}" stream
expect ok '' "${buffers[@]}" linger
expect memory_limit '' "${buffers[@]}" hoard
same "$(figure buffers)" '[1-9]*'
finish
