#!/bin/bash
# The launcher says what the java command says, and each way for a program to end gets its verdict.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh

# like_java VERDICT WORD...: both streams and the exit status are HotSpot's.
like_java() {
    hotspot "${@:2}" >expected.out 2>expected.err
    local expected_status=$?
    run "${@:2}"
    same "$verdict $status" "$1 $expected_status"
    same_files expected.out "$stage/out"
    same_files expected.err "$stage/err"
}

# ends HOW VERDICT STATUS [OPTION...]
ends() {
    run "${@:4}" -cp classes "${program}Ending" "$1"
    same "$verdict $status" "$2 $3"
}

jar() {
    jdk_tool jar --create --file "$@"
}

java_compile -d classes "$root/tests/classlib-bridge/launcher/demo/Programs.java" || exit
program='demo.Programs$'

like_java ok -cp classes "${program}Echo" one '' 'two words'
like_java ok -cp classes "${program//./\/}InheritedMain"
for name in ThrowingConstructor ThrowingInitializer ThrowingHandler; do
    like_java exception -cp classes "$program$name"
done
for name in AbstractMain InnerMain PrivateConstructor Missing; do
    like_java rejected -cp classes "$program$name"
done
like_java rejected -cp classes demo.Programs
like_java rejected -cp classes/demo Programs
cp -r classes disguised
hotspot -cp classes "${program}Disguiser" disguised/demo/Programs\$InstanceMain.class
expect rejected '' -cp disguised "${program}InstanceMain"
mkdir broken
head -c 100 classes/demo/Programs.class >broken/Cut.class
like_java rejected -cp broken Cut

like_java ok -ea -cp classes "${program}Assertions"
like_java ok -esa -cp classes "${program}Assertions"
like_java ok "-da:${program}Echo" -ea:demo... -da -cp classes "${program}Assertions"
like_java ok -ea -da:dem... -da:... -ea:java... -cp classes "${program}Assertions"

jar whole.jar --main-class "${program}Echo" -C classes .
like_java ok -jar whole.jar from a jar
expect ok SecurityException --deny 'java.util.zip.*' -cp whole.jar "${program}Unzip"
jar headless.jar -C classes .
like_java rejected -jar headless.jar
echo 'not a zip' >corrupt.jar
like_java rejected -jar corrupt.jar
like_java rejected -jar missing.jar
printf 'Main-Class: %s\nAdd-Opens: java.base/java.lang\nAdd-Exports: java.base/jdk.internal.misc\n%s\n' \
    "${program}Reach" $'Enable-Native-Access: ALL-UNNAMED\nLauncher-Agent-Class: Absent' >manifest
jar bold.jar --manifest manifest -C classes .
expect ok 'false false false' -jar bold.jar
printf 'Main-Class: %s\nClass-Path: headless.jar\n' "${program}Echo" >manifest
jar pointer.jar --manifest manifest
expect ok 'through|manifest' --read headless.jar -jar pointer.jar through manifest

expect ok "${program}InheritedMain" "classes/demo/Programs\$InheritedMain.class"
cp "classes/demo/Programs\$Echo.class" renamed.class
expect ok 'a|b' renamed.class a b
expect rejected '' broken/Cut.class
same "$err" '*ClassFormatError*'
expect ok '' -Xint -version
same "$err" '*interpreted mode*'
expect ok '' -Djdk.module.addopens.0=java.base/java.lang=ALL-UNNAMED -version
same "$err" '*ignoring -Djdk.module.addopens.0*'

ends exit exit 7
ends throw exception 1
same "$report" '*java.lang.IllegalStateException*'
ends throw exception 1 --deny java.lang.Throwable.fillInStackTrace
same "$report" '*java.lang.SecurityException*' # Making a refusal is not itself refused.
ends throw-elsewhere ok 0
ends own-error exception 1
ends recurse exception 1 --memory 16m
ends platform-threads exception 1 --threads 10
ends deadlock wall_limit 124 --wall-time 500ms
for how in heap heap-elsewhere heap-then-exit stack interned virtual-threads; do
    ends "$how" memory_limit 124 --memory 16m
done

cat >Preview.java <<'END'
void main() {
    Object value = StableValue.supplier(() -> 300).get();
    IO.println((int) value instanceof byte ? "fits" : "too large");
}
END
expect ok 'too large' --enable-preview Preview.java
jdk_tool javac --enable-preview --release 25 -d preview Preview.java 2>/dev/null
like_java ok --enable-preview -cp preview Preview
like_java rejected -cp preview Preview

finish
