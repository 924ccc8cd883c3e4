#!/bin/bash
# JNI libraries: the function table beside HotSpot's; and grants, pins, files, limits and verdicts.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
java_compile -d classes "$root"/tests/classlib-bridge/jni/probe/*.java || exit
mkdir lib out
for name in functions conduct; do
    cp "$build/tests/classlib-bridge/jni/${name}_library.so" "lib/lib$name.so"
done

hotspot --enable-native-access=ALL-UNNAMED -Djava.library.path=lib -cp classes probe.Functions functions \
    >expected 2>/dev/null
same "$(tail -n 1 expected)" 200
for mode in -Xint -XX:CompileThreshold=20 -Xshare:off -XX:+UseG1GC; do
    like_hotspot expected $mode --memory 128m --library lib/libfunctions.so -cp classes probe.Functions functions
    same "$err" 'Exception in thread "main" java.lang.ArrayIndexOutOf*at probe.Functions.rethrow(Native Method)*'
done
expect ok $'unloaded 0\nunloaded 1' --library lib/libfunctions.so -cp classes probe.Functions unload

library=$work/lib/libconduct.so
digest=$(sha256sum "$library" | cut -d ' ' -f 1)
conduct=(-cp classes probe.Conduct "$library")
granted=(--library "$library" "${conduct[@]}")

refusal="java.lang.UnsatisfiedLinkError: denied by the sandbox: grant it with --library $library"
expect ok "$refusal" --read lib "${conduct[@]}" nothing
"$cordon" policy suggest "$stage/report" >suggested.json
same "$(<suggested.json)" "*\"$library@sha256:$digest\"*"
expect ok 'done' --policy suggested.json "${conduct[@]}" nothing
expect ok "$refusal" --read lib --library lib/libfunctions.so "${conduct[@]}" nothing
expect ok '*remove the --deny that covers*' --deny native_library "${granted[@]}" nothing
expect ok 'done' "${granted[@]}" unpack

echo "{\"natives\": {\"libraries\": [{\"path\": \"lib/libconduct.so\", \"sha256\": \"${digest^^}\"}]}}" >pinned.json
expect ok 'done' --policy pinned.json "${conduct[@]}" nothing
echo '{"natives": {"libraries": ["lib/libconduct.so"]}}' >unpinned.json
expect internal_error '' --policy unpinned.json "${conduct[@]}" nothing
same "$err" '*each library must be pinned*'
expect internal_error '' --library "lib/libfunctions.so@sha256:$digest" "${conduct[@]}" nothing
same "$err" '*libfunctions.so is not the one that is pinned*'
expect internal_error '' --library "$library@sha256:abc" "${conduct[@]}" nothing
same "$err" '*64 hexadecimal digits*'
expect internal_error '' --library lib "${conduct[@]}" nothing
same "$err" '*must be a regular file*'
expect ok '*UnsatisfiedLinkError: *pinned.json: *' --library pinned.json -cp classes probe.Conduct pinned.json nothing
cp "$library" out/libchanged.so
expect ok '*denied by the sandbox*' --write out --library out/libchanged.so \
    -cp classes probe.Conduct out/libchanged.so alter

expect ok 'done' --write out "${granted[@]}" file out/written
expect ok 'from C, done' "${granted[@]}" print 'from C'
expect ok value --env NAME=value "${granted[@]}" variable NAME
expect ok 'Resource temporarily unavailable' "${granted[@]}" thread
expect ok '*IllegalMonitorStateException*' "${granted[@]}" lock
expect exit '' "${granted[@]}" exit
same "$status" 7

culprit='the native method probe.Conduct.perform'
expect crash '' "${granted[@]}" fault
same "$status $err" "126 *at probe.Conduct.main*$culprit failed with SIGSEGV*"
expect crash '' "${granted[@]}" abort
same "$err" "*$culprit aborted*"
expect crash '' "${granted[@]}" fatal 'it gave up'
same "$err" "*$culprit failed: it gave up"
expect crash '' "${granted[@]}" critical
same "$err" '*inside a critical section'
expect violation '' "${granted[@]}" socket
same "$err" "*refused system call 41 of $culprit*"

if ! is_sanitized; then
    expect ok 'Permission denied' "${granted[@]}" file out/written
    same "$report" "*\"capability\": \"file.write\", \"target\": \"$work/out/written\"*"
    expect violation '' "${granted[@]}" code
    expect violation '' "${granted[@]}" protect
    expect ok 'done' --memory 32m "${granted[@]}" churn
    expect ok 'Cannot allocate memory' "${granted[@]}" absurd
    expect memory_limit '' --memory 48m "${granted[@]}" hoard
    same "$(($(figure direct) > 32 << 20))" 1
    expect ok '25165824*' --memory 96m "${granted[@]}" share
    expect memory_limit '' --memory 48m "${granted[@]}" share
fi

finish
