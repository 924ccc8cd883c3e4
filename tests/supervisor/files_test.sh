#!/bin/bash
# What the file broker grants and refuses, and the disk limit.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
use_worker wall

mkdir -p in/sub out secret classes/pack
printf data >in/data
printf hidden >secret/key
printf class >classes/pack/A.class
printf answer >classes/expected.out
ln -s ../secret/key in/leak
ln -s in way-in
ln -s expected.out classes/B.class
denied='denied by the sandbox: *'
grants=(--read in --write out)

# gives RESULT... -- WORD...: one result for each file action.
gives() {
    local results=()
    while [ "$1" != -- ]; do
        results+=("$1")
        shift
    done
    expect ok "$(printf '%s\n' "${results[@]}")" "${grants[@]}" file "${@:2}"
}

check_grants() {
    gives 'data ok' 'data ok' 'data ok' ok ENOENT ENOTDIR -- \
        read in/data + read "$work/in/sub/../data" + read way-in/data + list in + read in/absent + read in/data/
    gives ok 'text ok' ok ok ok ok ok -- \
        write out/a text + read out/a + mkdir out/d + rename out/a out/d/b + link out/d/b out/c + \
        unlink out/d/b + rmdir out/d
    gives ok ok ok ok ENOENT -- mkdir out/d + write out/d/a text + remove out/d/a + remove out/d + remove out/d
    # Requests and replies that are longer than a pipe carries in one piece.
    long=$(printf './%.0s' {1..2040})
    gives ok ok ok ok -- symlink "out/${long}l" "${long}somewhere/else" + readlink out/l + \
        rename "out/${long}l" "out/${long}m" + unlink out/m
    gives EBUSY EBUSY ok -- rmdir TMP + remove TMP + stat TMP
    gives ok ok 'text ok' -- write TMP/a text + rename TMP/a out/moved + read out/moved

    # Outside the grants, what exists and what does not are refused alike, metadata too.
    for verb in read truncate list stat lstat access statvfs realpath readlink \
        mkdir unlink rmdir remove chmod utimes; do
        gives "$denied" "$denied" "$denied" -- $verb secret/key + $verb secret/absent + $verb absent/absent
    done
    gives "$denied" "$denied" -- read secret/../in/data + read absent/../in/data
    gives ok "$denied" -- stat . + list .

    # Reading is not writing.
    for verb in truncate unlink remove chmod utimes; do
        gives "denied by the sandbox: grant it with --write $work/in/data" -- $verb in/data
    done
    gives "$denied" "$denied" "$denied" "$denied" -- \
        write in/new x + rename in/data out/x + link in/data out/x + rename out/c in/x

    # A path is judged by what it resolves to, and a refusal does not say what that is.
    gives "denied by the sandbox: grant it with --read $work/in/leak" ok -- read in/leak + readlink in/leak
    gives ok "$denied" "$denied" "$denied" "$denied" ok -- symlink out/l ../secret + read out/l/key + \
        write out/l/new x + chmod out/l + read out/l/../in/data + unlink out/l
    gives ok "$denied" ok -- symlink out/l ../secret/../in/data + read out/l + unlink out/l
    same "$(cat in/data secret/key) $(echo secret/*)" 'datahidden secret/key'

    # Scratch is removed however deep and however locked, and no link in it is followed.
    gives ok ok ok -- nest TMP 400 + symlink TMP/l "$work/secret" + chmod TMP
    same "$(ls -A "$TMPDIR") $(ls secret)" ' key'
    rm out/*
}
check_grants
if [ "$(id -u)" = 0 ] && setpriv --reuid=65534 test -r "$jdk/lib/modules"; then
    chown -hR 65534 "$stage"
    as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    check_grants
    as_user=()
elif [ "$(id -u)" = 0 ]; then
    skip 'the checks as another user, who cannot read the JDK'
fi

gives ok ok -- write out/program x + chmod out/program
same "$(stat -c %a out/program)" 777
gives "$denied" "$denied" -- read secret/key + read secret/key
same "$report" "*\"denied\": ?{\"capability\": \"file.read\", \"target\": \"$work/secret/key\", \"count\": 2}?}"
"$cordon" policy suggest "$stage/report" >"$stage/suggested.json"
expect ok 'hidden ok' --policy "$stage/suggested.json" file read secret/key
expect ok "$denied" --write out --deny file.write file write out/a x

# A grant of a file that is not there yet grants neither its folder nor a link in its place.
expect ok "ok"$'\n'"$denied"$'\n'"ok"$'\n'"$denied" --write new \
    file write new x + write other x + unlink new + symlink new secret/key

# A path can be spelled as the operator spelled it, which shows nothing of the folder that it passes through.
expect ok "answer ok"$'\n'"$denied" -cp secret/../classes file read secret/../classes/expected.out + list secret

# A named class path can be read, but not through its links; the implicit one gives only class files.
expect ok "answer ok" -cp classes file read classes/expected.out
expect ok "$denied" -cp in file read in/leak
cd classes || exit
expect ok "class ok"$'\n'"ENOENT"$'\n'"$denied"$'\n'"$denied"$'\n'"$denied" \
    file read pack/A.class + read no/A.class + read expected.out + read B.class + list pack
long=$(printf %0300d 0)
for verb in read stat; do
    expect ok $'ENOENT\nENOENT\nENOENT\nENOENT' file $verb expected.out/A.class + $verb absent/A.class + \
        $verb "pack/$long.class" + $verb "absent/$long.class"
done
cd .. || exit
ln -s ../secret/key in/key.jar
expect ok "$denied" -cp 'in/*' file read in/key.jar

# No grant reaches the report, Cordon's state, another run's scratch, or /proc.
mkdir -p state/cordon "$TMPDIR/cordon-scratch-other"
grants=(--write "$stage" --read /proc/self)
XDG_STATE_HOME=$work/state gives "$denied" "$denied" "$denied" "$denied" "$denied" "$denied" "$denied" -- \
    write ../report x + unlink ../report + link ../report copy + list state/cordon + rename state moved + \
    list "$TMPDIR/cordon-scratch-other" + read /proc/self/status
rmdir "$TMPDIR/cordon-scratch-other"
ln -s ../secret/key out/report
"$cordon" run --write out --report out/report count 1 2>"$stage/err"
same "$? $(<"$stage/err") $(<secret/key)" '125 *leads through a link* hidden'

# The disk limit counts bytes and new files, and holds when the worker counts nothing.
expect ok ok --disk 4100 file write TMP/a four
expect disk_limit '' --disk 4100 file write TMP/a five.
same "$status $err" '124 cordon: disk_limit: the program ran out of disk space (--disk 4100)'
expect disk_limit $'ok\nok' --disk 8k file mkdir TMP/a + symlink TMP/b a + mkdir TMP/c
mkdir one many
expect disk_limit '' --disk 1m --write one fill one 1 4096
same "$(stat -c %s one/0)" 1048576
expect disk_limit '*' --disk 1m --write many fill many 8 512
truncate -s 10M out/large
expect ok ok --disk 1k --write out file write out/large more
expect ok '+([0-9]) EMFILE' --open-files 8 --read in open_many in/data
same $((${out% *} >= 8 && ${out% *} < 100)) 1

# Files in RAM count as memory.
if ! is_sanitized && [ "$(stat -f -c %T /dev/shm)" = tmpfs ] && ram=$(mktemp -d -p /dev/shm); then
    expect memory_limit '*' --memory 16m --write "$ram" fill "$ram" 4 8192
    expect ok '' --memory 8m --write "$ram" litter "$ram" 4000 remove
    expect memory_limit '' --memory 8m --write "$ram" litter "$ram" 20000 keep
    # One that is removed counts for as long as it is open.
    expect ok 20m --write "$ram" linger "$ram" 5 unlink
    expect ok 20m --write "$ram" linger "$ram" 5 rename
    expect ok 20m --write "$ram" linger "$ram" 5 unlink 30
    same $(($(figure peak_memory_bytes) >> 20)) '@(29|30|31)'
    expect ok 0 --write "$ram" linger "$ram" 5 close
    rm -r "$ram"
else
    skip 'files in RAM need /dev/shm, and no sanitizer'
fi

finish
