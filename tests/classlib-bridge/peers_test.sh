#!/bin/bash
# A guest waits for another process at a named pipe and at a file lock, while its other threads run.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
java_compile -d classes "$root/tests/classlib-bridge/peers/Peer.java" || exit

mkfifo down up
touch lock
peer=(--write down --write up --write lock -cp classes Peer)
"$cordon" run "${peer[@]}" holder &
expect ok 'locked null true' "${peer[@]}" contender
wait $!
same $? 0
finish
