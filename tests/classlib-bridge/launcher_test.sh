#!/bin/bash
# The launcher says what the java command says, and each way for a program to end gets its verdict.
set -uo pipefail
sources=$(realpath "$(dirname "$0")/launcher")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 1
failures=0

fail() {
    echo "FAIL: $*" >&2
    failures=$((failures + 1))
}

cordon() {
    timeout 60 "$CORDON_BUILD/cordon" run --report report.json "$@"
}

# expect_status STATUS WHAT: the last run's verdict.
expect_status() {
    grep -Eq "\"status\": *\"$1\"" report.json || fail "$2: wanted $1, got $(cat report.json)"
}

# like_java STATUS ARGUMENTS...: both streams and the exit status are HotSpot's.
like_java() {
    local status=$1
    shift
    "$CORDON_JDK/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC "$@" >expected 2>&1
    echo "exit $?" >>expected
    cordon "$@" >actual 2>&1
    echo "exit $?" >>actual
    diff expected actual >&2 || fail "$*"
    expect_status "$status" "$*"
}

# prints TEXT ARGUMENTS...: some line of the output holds TEXT.
prints() {
    local text=$1
    shift
    cordon "$@" >actual 2>&1
    grep -Fq -- "$text" actual || fail "$*: wanted '$text', got $(cat actual)"
}

# ends HOW STATUS EXIT_CODE [OPTIONS...]
ends() {
    local how=$1 status=$2 code=$3
    shift 3
    cordon "$@" -cp classes "${program}Ending" "$how" >actual 2>&1
    [[ $? == "$code" ]] || fail "$how: wanted exit status $code"
    expect_status "$status" "$how"
}

jar() {
    "$CORDON_JDK/bin/jar" -J-XX:TieredStopAtLevel=1 --create --file "$@"
}

"$CORDON_JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror -d classes "$sources/demo/Programs.java" || exit 1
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
"$CORDON_JDK/bin/java" -cp classes "${program}Disguiser" disguised/demo/Programs\$InstanceMain.class
cordon -cp disguised "${program}InstanceMain" 2>/dev/null
expect_status rejected "an abstract main class that claims to be concrete"
mkdir broken
head -c 100 classes/demo/Programs.class >broken/Cut.class
like_java rejected -cp broken Cut

like_java ok -ea -cp classes "${program}Assertions"
like_java ok -esa -cp classes "${program}Assertions"
like_java ok "-da:${program}Echo" -ea:demo... -da -cp classes "${program}Assertions"
like_java ok -ea -da:dem... -da:... -ea:java... -cp classes "${program}Assertions"

jar whole.jar --main-class "${program}Echo" -C classes .
like_java ok -jar whole.jar from a jar
prints 'SecurityException' --deny 'java.util.zip.*' -cp whole.jar "${program}Unzip"
jar headless.jar -C classes .
like_java rejected -jar headless.jar
echo 'not a zip' >corrupt.jar
like_java rejected -jar corrupt.jar
like_java rejected -jar missing.jar
printf 'Main-Class: %s\nAdd-Opens: java.base/java.lang\nAdd-Exports: java.base/jdk.internal.misc\n%s\n' \
    "${program}Reach" $'Enable-Native-Access: ALL-UNNAMED\nLauncher-Agent-Class: Absent' >manifest
jar bold.jar --manifest manifest -C classes .
prints 'false false false' -jar bold.jar
printf 'Main-Class: %s\nClass-Path: headless.jar\n' "${program}Echo" >manifest
jar pointer.jar --manifest manifest
prints 'through|manifest' --read headless.jar -jar pointer.jar through manifest

prints "${program}InheritedMain" "classes/demo/Programs\$InheritedMain.class"
cp "classes/demo/Programs\$Echo.class" renamed.class
prints 'a|b' renamed.class a b
prints 'ClassFormatError' broken/Cut.class
expect_status rejected broken/Cut.class
prints 'interpreted mode' -Xint -version
prints 'ignoring -Djdk.module.addopens.0' -Djdk.module.addopens.0=java.base/java.lang=ALL-UNNAMED -version

ends exit exit 7
ends throw exception 1
grep -q 'java.lang.IllegalStateException' report.json || fail 'the report does not name the exception'
ends throw exception 1 --deny java.lang.Throwable.fillInStackTrace
grep -q 'java.lang.SecurityException' report.json || fail 'a refusal was itself refused'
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
[[ $(cordon --enable-preview Preview.java 2>/dev/null) == 'too large' ]] || fail 'a source with preview features'
"$CORDON_JDK/bin/javac" -J-XX:TieredStopAtLevel=1 --enable-preview --release 25 -d preview Preview.java 2>/dev/null
like_java ok --enable-preview -cp preview Preview
like_java rejected -cp preview Preview

((failures == 0))
