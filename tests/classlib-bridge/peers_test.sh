#!/bin/bash
# A guest waits for another process at a named pipe and at a file lock, while its other threads run.
set -euo pipefail
# shellcheck source=tests/java/harness.sh
source tests/java/harness.sh
harness_start "$CORDON_BUILD/cordon"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
java_compile -d "$work/classes" tests/classlib-bridge/peers/Peer.java

cd "$work"
mkfifo down up
touch lock
peer=("$cordon" run --wall-time 20s --write down --write up --write lock -cp classes Peer)
"${peer[@]}" holder &
seen=$("${peer[@]}" contender)
wait $!
[[ $seen == "locked null true" ]] || die "the contender saw: $seen"
echo "ok   peers"
