#!/bin/bash
# Program images: a run from one behaves like a plain run, uses what was saved, and refuses an image that does not fit.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh

java_compile -Xlint:-auxiliaryclass -d classes \
    "$root"/tests/supervisor/images/programs/{Afresh,Generating,Entropy,Unfinished}.java || exit
rm classes/Child.class

# create IMAGE WORD...
create() {
    command_line="cordon image create $*" status=0
    timeout 120 "$cordon" image create "$@" >"$stage/out" 2>"$stage/err" || status=$?
    out=$(<"$stage/out") err=$(<"$stage/err")
}

# as_plain IMAGE WORD...
as_plain() {
    run "${@:2}" <input
    local plain="$verdict $status: $out"
    run --image "$@" <input
    [[ "$verdict $status: $out" == "$plain" ]] || same "$verdict $status: $out" "as without an image: $plain"
    same "$verdict" '@(ok|exit)'
}

# refused REASON WORD...
refused() {
    run "${@:2}"
    same "$status $verdict $out: $err" "125 internal_error : cordon: *$1*"
}

# ---- Static initializers run afresh, and code that folded their results is not used with others ----

echo trained >input
create afresh.image --env COLOUR=red -cp classes Afresh <input
same "$status ${out%%$'\n'*}" '0 run 1 with \[\], red and trained'
echo later >input
as_plain afresh.image -cp classes Afresh
as_plain afresh.image -Dstep=5 --env COLOUR=blue -cp classes Afresh one two
same "$status" 2
for option in -ea -Xint -Xcomp -XX:CompileThreshold=20 '-XX:+VerifyHeap -XX:CollectEvery=2000' -Duser.language=de \
    '--collector g1 --cpus 2'; do
    # shellcheck disable=SC2086 # some entries have two options
    as_plain afresh.image $option -Dstep=4 -cp classes Afresh
done

# A lambda each has folded a number, an array's length, two identities, a class and a method handle.
run --image afresh.image -XX:+PrintCompilation -Duser.home=/ -Djava.io.tmpdir=/ -cp classes Afresh
same "$(($(grep -c 'Afresh..Lambda.*from the image' <<<"$out") >= 5))" 1
run --image afresh.image -XX:+PrintCompilation -Dstep=5 -cp classes Afresh
same "$(($(grep -c 'Afresh..Lambda.*of the image does not fit' <<<"$out") >= 5))" 1

# ---- The image knows its program ----

mkdir elsewhere
cd elsewhere || exit
expect exit 'run 1 with \[one, -two\]*' --image ../afresh.image one -two
expect exit 'run 1 with \[-one\]*' --image ../afresh.image -- -one
expect exit 'run 1 with \[one\]*' --image ../afresh.image Afresh one
cd ..

# ---- Generated classes ----

create generating.image -cp classes Generating
as_plain generating.image -cp classes Generating
same "$out" $'36000 true\n36000 true\n5'
as_plain generating.image -Dunload=true -XX:+VerifyHeap -cp classes Generating differently
same "$out" $'66000 true\nunloaded true\n36000 true\nVerifyError'
run --image generating.image -XX:+PrintCompilation -cp classes Generating
same "$out" '*Caller::getAsInt (+([0-9]) bytes)   from the image*'

# ---- Several runs, a failing run, and a source file ----

echo second >second
create twice.image --warmup input --warmup second -cp classes Afresh
same "$status $(grep -c '^run 1 ' <<<"$out") $out" '0 2 *and later*and second*'
as_plain twice.image -cp classes Afresh
as_plain twice.image -Dstep=7 -cp classes Afresh

create unfinished.image --cpus 3 -XX:+StartAllCarriers --collector g1 -Xmn1m -XX:InitiatingHeapOccupancyPercent=0 \
    -cp classes Unfinished
same "$status $out" '0 75025'
expect ok 75025 --image unfinished.image

cat >Main.java <<'JAVA'
void main(String[] words) {
    while (words.length == 2) {
        Thread.onSpinWait();
    }
    IO.println(words[0].repeat(2) + Files.isReadable(Path.of("source.image")));
}
JAVA
create source.image Main.java
same "$status $err" '0 *ArrayIndexOutOfBounds*warning: the program ended with status 1*'
expect ok ababfalse --read . --image source.image ab
create spin.image --cpu-time 200ms Main.java for ever
same "$status $(echo spin.image*)" '124 spin.image\*'
create missing.image --warmup absent -cp classes Afresh
same "$status $err" '125 cordon: *cannot read absent*'
create denied.image --deny 'java.util.zip.*' -cp classes Afresh
same "$status $err $(echo denied.image*)" '125 cordon: *starts afresh* denied.image\*'

# ---- A denial holds whatever an image has bound, and costs the image only if it used that capability ----

cat >Raw.java <<'JAVA'
void main() throws Exception {
    var field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
    field.setAccessible(true);
    try {
        var unsafe = (sun.misc.Unsafe) field.get(null);
        long block = unsafe.allocateMemory(8);
        for (int count = 0; count < 100_000; count++) {
            unsafe.putInt(block, count);
        }
        IO.println(unsafe.getInt(block));
    } catch (SecurityException refused) {
        IO.println("refused");
    }
}
JAVA
create raw.image Raw.java
expect ok 99999 --image raw.image --deny management Raw.java
expect ok refused --image raw.image --deny unsafe Raw.java
expect ok refused --deny unsafe Raw.java
create judged.image --policy "$root/etc/judge.json" --cpu-time 1m --wall-time 2m Raw.java
same "$status $out" '0 refused'

# ---- Images that do not fit ----

refused 'No such file' --image absent.image -cp classes Afresh
refused 'not a Cordon image' --image classes/Afresh.class -cp classes Afresh
refused 'not a Cordon image' --image classes
refused 'another kind of image' --image "$build/images/boot.image" -cp classes Afresh
refused 'another class path' --image afresh.image -cp classes:. Afresh
refused 'other --allow options' --image afresh.image --allow 'java.util.zip.*' -cp classes Afresh

# overwrite OFFSET
overwrite() {
    cp afresh.image changed.image
    printf 'changed!' | dd of=changed.image bs=1 seek="$1" conv=notrunc status=none
}
overwrite 16
refused 'another build of Cordon' --image changed.image -cp classes Afresh
overwrite 40
refused 'another JDK' --image changed.image -cp classes Afresh
overwrite 3000000
refused 'damaged' --image changed.image -cp classes Afresh
truncate --size -1 changed.image
refused 'cut short' --image changed.image -cp classes Afresh
truncate --size 50 changed.image
refused 'cut short' --image changed.image
cp afresh.image changed.image
as_plain changed.image -cp classes Afresh

# A jar that only a manifest names is watched as well.
printf 'Main-Class: Entropy\nClass-Path: library.jar\n' >manifest
jdk_tool jar -cfm launcher.jar manifest
jdk_tool jar -cf library.jar -C classes Entropy.class
create jar.image --read library.jar -jar launcher.jar
expect ok '*-*-*-*-*' --read library.jar --image jar.image

# Checking a signature would leave entropy in the image, so each run does that for itself.
cp library.jar signed.jar
jdk_tool keytool -genkeypair -keystore keys -storepass secret -alias test -keyalg EC -dname CN=test 2>/dev/null
jdk_tool jarsigner -keystore keys -storepass secret signed.jar test >/dev/null
create signed.image -cp signed.jar Entropy
expect ok '*-*-*-*-*' --image signed.image

# ---- No two runs share a random value ----

for ((count = 0; count < 500; count++)); do
    "$cordon" run --read library.jar --image jar.image
    "$cordon" run -cp classes Entropy
done >values
command_line='1,000 runs of Entropy'
same "$(sort -u values | wc -l)" 7000

refused 'library.jar, which has changed or cannot be read' --image jar.image
touch -d '1 hour ago' library.jar
refused 'library.jar, which has changed' --read library.jar --image jar.image
touch -d '1 hour ago' launcher.jar
refused 'has changed' --read library.jar --image jar.image
mkdir classes/more
cp classes/Entropy.class classes/more
refused 'has changed' --image afresh.image

finish
