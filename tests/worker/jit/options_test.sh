#!/bin/bash
# The options that steer the compiler, and those that show its work.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
java_compile -d . "$root"/tests/worker/jit/tiers/*.java || exit

# compiles CALLS PATTERN OPTION...: the pattern is for the compilations of Hot, such as "1 step,% 4 main".
compiles() {
    expect ok '*done*' -XX:+PrintCompilation "${@:3}" Hot "$1"
    same "$(sed -nE 's/^ *[0-9]+ +[0-9]+ (%?) +([14]) +Hot::([a-z]+).*bytes\)$/\1\2 \3/p' <<<"$out" | paste -sd,)" "$2"
}

compiles 100 ''
compiles 1000 '1 step'
compiles 1000000 '1 step,%1 main,%4 main'
compiles 1000000 '1 step,%1 main' -XX:TieredStopAtLevel=1
compiles 1000000 '' -XX:TieredStopAtLevel=0
compiles 1000000 '' -Xint
compiles 1000000 '1 step,4 step' '-XX:CompileOnly=Hot::st*'
compiles 1 '1 main*' -Xcomp
compiles 100 '1 step' -XX:CompileThreshold=50
compiles 1000 '' -XX:CompileThreshold=5000
compiles 5500 '1 step,%1 main' -XX:OnStackReplacePercentage=100
compiles 5500 '1 step'

# Calls that lie more than two half-lives apart do not add up to the threshold.
expect ok '*Seldom::spread*' -XX:+PrintCompilation Seldom 0
expect ok '*done' -XX:+PrintCompilation -XX:CounterHalfLifeTime=1 Seldom 2100
same "$(grep -o 'Seldom::[a-z]*' <<<"$out" | sort -u)" Seldom::late

# The library is optimized for the classes of this run, not for those that the boot image saw.
expect ok '*28572*' -XX:+PrintCompilation -XX:+PrintInlining Mapped
same "$(grep -m1 -A1 ' 4  .*IntPipeline.1.1::accept' <<<"$out")" '*Mapped??Lambda*::apply (* bytes)   inline'
expect ok '*4495929000*' -XX:+PrintCompilation -XX:+PrintInlining Paired
same "$(grep -c 'Paired..Lambda.*::test (5 bytes)   inline' <<<"$out")" '[1-9]*'

expect ok '*Hot::step (* bytes)   inline*' -XX:+PrintInlining Hot 1000000
expect ok '*Hot::step (* bytes)   failed to inline: callee is too large*' -XX:+PrintInlining -XX:MaxInlineSize=0 Hot 1000000
expect ok 'IR of Hot.step(I)I*MULTIPLY*RETURN*' -XX:+PrintIR -XX:+VerifyIR -XX:CompileOnly=Hot::step Hot 1000

# The map is named after the worker, whose number is not known here.
touch started
expect ok 'done' -XX:+DumpPerfMapAtExit Hot 1000000
map=$(find /tmp -maxdepth 1 -name 'perf-*.map' -newer started -exec grep -l ' Hot::main ' {} +)
same "$(<"$map")" $'*java.lang.String::hashCode ?tier*\n2000[0-9a-f]* [0-9a-f]* Hot::main ?tier 4, loop?*'
rm "$map"

finish
