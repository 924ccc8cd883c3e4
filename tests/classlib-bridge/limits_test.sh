#!/bin/bash
# The output and disk limits hold by every route that Java has, and a slow reader loses nothing.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
java_compile -d classes "$root/tests/classlib-bridge/limits/Filler.java" || exit
filler=(-cp "$work/classes" Filler)

enter_new_folder() {
    cd "$(mktemp -d -p "$work")" || exit
}

for route in stream files copy length seek offset map; do
    enter_new_folder
    expect ok '' --write . --disk 1m "${filler[@]}" $route 800
    enter_new_folder
    expect disk_limit '' --write . --disk 1m "${filler[@]}" $route 1600
    same $(($(cat ./* | wc -c) <= 1024 * 1024)) 1
done

# The class loader opens every jar before it finds the class, and none of them counts.
enter_new_folder
for number in {1..30}; do
    { printf 'PK\005\006' && head -c 18 /dev/zero; } >"empty$number.jar"
done
expect ok '' --open-files 8 -cp "*:$work/classes" Filler print 0

hotspot "${filler[@]}" print 8000 >expected
expect output_limit '*' --output 123456 "${filler[@]}" print 8000
same_files <(head -c 123456 expected) "$stage/out"

# A thread that waits for the reader does not hold up the one that makes the file.
"$cordon" run --write . "${filler[@]}" print-and-work 8000 | { await test -e worked; cat >actual; }
same "${PIPESTATUS[0]}" 0
same_files expected actual
finish
