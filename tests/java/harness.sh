# shellcheck shell=bash
# What the scripts that compare Cordon with HotSpot share: the JDK, the reference command and the modes.
# Source it, then call harness_start with the path of the cordon program.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

die() {
    echo "${0##*/}: $*" >&2
    exit 2
}

# Sets `cordon`, `build` (the folder that holds it) and `jdk`, all absolute, and the array `modes`.
harness_start() {
    cordon=$(realpath -m "$1")
    # shellcheck disable=SC2034 # for the scripts that source this file
    build=$(dirname "$cordon")
    jdk=${CORDON_JDK:-$("$root/scripts/find-jdk")}
    [[ -x $jdk/bin/javac ]] || die "no JDK 25 found: set CORDON_JDK to its home"

    local mode
    read -ra modes <<<"${CORDON_TEST_MODES:-int default comp eager stress cores}"
    [[ ${modes[*]} != none ]] || modes=()
    for mode in "${modes[@]}"; do
        [[ -v mode_options[$mode] ]] || die "no mode is named $mode"
    done
}

# The options that select each way of executing a program.
# shellcheck disable=SC2034
declare -A mode_options=([int]=-Xint [default]='' [comp]=-Xcomp [eager]=-XX:CompileThreshold=20
                         [stress]=-XX:+VerifyHeap [image]=''
                         [cores]='--cpus 2 -XX:+StartAllCarriers -XX:CompileThreshold=100')

# Runs HotSpot as a guest sees Cordon by default: an empty environment, one processor, en_US, UTC and UTF-8.
hotspot() {
    env -i LC_ALL=C.UTF-8 timeout 300 "$jdk/bin/java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData \
        -XX:ActiveProcessorCount=1 -Xmx256m -Duser.language=en -Duser.country=US -Duser.timezone=UTC "$@"
}

# jdk_tool NAME WORD...
jdk_tool() {
    "$jdk/bin/$1" -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 "${@:2}"
}

java_compile() {
    jdk_tool javac -encoding UTF-8 -proc:none -Xlint:all -Werror -XDignore.symbol.file "$@"
}
