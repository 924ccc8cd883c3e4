#!/bin/bash
# The images of the JDK: one that does not fit is made again, and none is made that holds something of one run.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
cordon=$stage/bin/cordon
images=$stage/bin/images
export XDG_CACHE_HOME=$stage/cache

cp "$build"/cordon{,-worker,-network} "$stage/bin"
mkdir "$images"
cp "$build/images/warm-up.jar" "$images"
java_compile -d classes "$root/bench/Hello.java" \
    "$root/tests/supervisor/images/programs/Capturing.java" || exit

# The image is in the installation, or in the cache if CORDON_JDK is not the build's.
image_files() {
    find "$images" "$stage/cache" -name 'boot*' "$@" 2>/dev/null
}

# ---- First runs at once make one whole image between them ----

for copy in 1 2 3 4; do
    "$cordon" run -cp classes Hello >"greeting.$copy" 2>&1 &
done
wait
command_line='four first runs'
same "$(cat greeting.* | uniq -c)" '*4 Hello, world'
image=$(image_files)
same "$image" "$stage/+([a-z/])/boot*([-0-9a-f]).image"
made=$(image_files -printf %i)
expect ok 'Hello, world' -cp classes Hello
same "$(image_files -printf %i)" "$made"

# ---- A class path of one jar is handed over open, but only if the file broker would open it ----

jdk_tool jar -cfe hello.jar Hello -C classes Hello.class
ln -s hello.jar link.jar
cp hello.jar "$images"
ln -s "$images" folder
for path in hello.jar ./hello.jar "$PWD/hello.jar" link.jar; do
    expect ok 'Hello, world' -jar "$path"
done
for path in "$images/hello.jar" folder/hello.jar; do
    expect rejected '' -jar "$path"
done

# ---- A warm-up that captures something of its run makes no image ----

for capture in 'entropy=entropy' 'seed=a random seed' 'pid=the process id' 'host=host names' 'file=an open file'; do
    printf 'Main-Class: Capturing\nCaptures: %s\n' "${capture%=*}" >manifest
    jdk_tool jar -cfm "$images/warm-up.jar" manifest -C classes Capturing.class
    command_line="cordon image prepare, capturing ${capture%=*}"
    same "$("$cordon" image prepare 2>&1; echo "status $?")" "*would capture ${capture#*=}*status 125"
    same "$(image_files -printf %i)" "$made"
done

# ---- One that is cut short, damaged or from another build is replaced. A warm-up that does little will do. ----

cp hello.jar "$images/warm-up.jar"
for harm in 'truncate --size 1000000' 'overwrite 2000000' 'overwrite 16'; do
    if [[ $harm == truncate* ]]; then
        $harm "$image"
    else
        printf 'changed!' | dd of="$image" bs=1 seek="${harm#* }" conv=notrunc status=none
    fi
    harmed=$(cksum <"$image")
    expect ok 'Hello, world' -cp classes Hello
    same "$(image_files) $err" "$image "
    same "$(cksum <"$image")" "!($harmed)"
done

finish
