#!/bin/bash
# A file system in RAM that is full, of this test's own: whatever is mapped from it, no worker dies of SIGBUS.
if [ $# = 0 ]; then
    apart=(unshare --map-user=1 --map-group=1 --keep-caps --mount)
    "${apart[@]}" true 2>/dev/null && exec "${apart[@]}" "$0" inside
    echo "skipped $0: it needs a mount namespace"
    exit
fi
# shellcheck source=tests/support/stand_in.sh
source tests/support/stand_in.sh
cordon=$build/cordon
jdk=${CORDON_JDK:-$("$root/scripts/find-jdk")}
"$jdk/bin/javac" -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror -proc:none -d classes \
    "$root/tests/supervisor/images/programs/Roomy.java" || exit
mount -t tmpfs -o size=128m none "$TMPDIR" || exit
trap 'umount --lazy "$TMPDIR"; clean_up' EXIT

fill() {
    cat /dev/zero >"$TMPDIR/filler" 2>/dev/null
}

# ---- A function's image ----

"$cordon" serve --listen 127.0.0.1:0 --state state 2>log &
background+=($!)
until grep -qs '"listening"' log; do
    kill -0 "${background[0]}" || { cat log && exit 1; }
    sleep 0.02
done
CORDON_URL=$(jq -r 'select(.event == "listening").url' log) CORDON_TOKEN=$(<state/admin.token)
export CORDON_URL CORDON_TOKEN
same "$("$cordon" deploy roomy -cp classes --handler Roomy 2>&1)" '*is serving'
fill
same "$("$cordon" invoke roomy --data '' 2>&1)" 'touched 1'
same "$("$cordon" dump roomy --file heap.hprof 2>&1)" '*no heap dump: No space left on device'
same "$("$cordon" deploy second -cp classes --handler Roomy 2>&1)" '*No space left on device*'
kill "${background[0]}"
wait
background=()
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
