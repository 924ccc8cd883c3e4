#!/bin/bash
# A file system in RAM that is full, of this test's own: whatever is mapped from it, no worker dies of SIGBUS.
if [ $# = 0 ]; then
    apart=(unshare --map-user=1 --map-group=1 --keep-caps --mount)
    "${apart[@]}" true 2>/dev/null && exec "${apart[@]}" "$0" inside
    echo "$0 needs a mount namespace"
    exit 77
fi
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
java_compile -d classes "$root/tests/supervisor/images/programs/Roomy.java" || exit
mount -t tmpfs -o size=128m none "$TMPDIR" || exit
trap 'umount --lazy "$TMPDIR"; clean_up' EXIT

fill() {
    cat /dev/zero >"$TMPDIR/filler" 2>/dev/null
}

# ---- A function's image ----

start_service "$cordon" serve --state state
CORDON_TOKEN=$(<state/admin.token)
export CORDON_TOKEN
same "$("$cordon" deploy roomy -cp classes --handler Roomy 2>&1)" '*is serving'
fill
same "$("$cordon" invoke roomy --data '' 2>&1)" 'touched 1'
same "$("$cordon" dump roomy --file heap.hprof 2>&1)" '*no heap dump: No space left on device'
same "$("$cordon" deploy second -cp classes --handler Roomy 2>&1)" '*No space left on device*'
stop_service
rm "$TMPDIR/filler"

# ---- A program's image that was copied there, and a file that the guest maps ----

"$cordon" image create roomy.image -cp classes Roomy >/dev/null
cp --sparse=always roomy.image "$TMPDIR"
fill
expect internal_error '' --image "$TMPDIR/roomy.image"
same "$err" '*its file system is full*'
rm "$TMPDIR/filler"
expect ok written --image "$TMPDIR/roomy.image"
fill
truncate --size -64K "$TMPDIR/filler"
expect ok 'java.lang.InternalError: a fault occurred in an unsafe memory access*' --image "$TMPDIR/roomy.image"
rm "$TMPDIR"/{filler,roomy.image}

finish
