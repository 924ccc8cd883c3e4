#!/bin/bash
# `make install` and `make uninstall`, and the installed Cordon in the hands of an ordinary user.
# shellcheck source=tests/packaging/user.sh
source tests/packaging/user.sh

prefix="$stage/a prefix"
programs=$prefix/lib/cordon
cordon=$prefix/bin/cordon
jdk=$(realpath "$jdk")

make_target() {
    MAKEFLAGS='' make -s -C "$root" --assume-old=all BUILD="$build" "$@" >/dev/null
}

# ---- Staged, it names only its final place; and it goes without a trace ----

make_target install PREFIX=/usr DESTDIR="$stage/staged"
same "$(grep -rIl -e "$stage" -e "$root/packaging" -e '@[A-Z]*@' "$stage/staged")" ''
same "$(grep ^ExecStart "$stage/staged/usr/lib/systemd/system/cordon.service")" \
    'ExecStart="/usr/lib/cordon/cordon" serve --config "/etc/cordon/service.json"'
make_target uninstall PREFIX=/usr DESTDIR="$stage/staged"
same "$(find "$stage/staged" ! -type d)" ''

# ---- In use, from the images that were installed ----

(umask 077 && make_target install PREFIX="$prefix")
check_jar "$jdk"
same "$("${as_user[@]}" "$cordon" doctor | grep images)" 'ok *'
check_function strace -f -qq -o "$home/calls"
same "$(own_images)" ''

# ---- The systemd unit allows each call that the service made, and each that a worker may make ----

unit=$prefix/lib/systemd/system/cordon.service
expand_calls() {
    local name
    for name; do
        # shellcheck disable=SC2046 # one name to a line
        case $name in
        @*) expand_calls $(systemd-analyze syscall-filter "$name" | grep '^  *[@_a-z]') ;;
        *) echo "$name" ;;
        esac
    done
}
if command -v systemd-analyze >/dev/null; then
    read -ra allowed < <(sed -n 's/^SystemCallFilter=//p' "$unit")
    needed=$(sed -nE 's/^[0-9]+ +([a-z_0-9]+)\(.*/\1/p' "$home/calls"
        sed -nE 's/^ALLOW(_IF)?\(([a-z_0-9]+).*/\2/p' "$root/policy/syscalls.def")
    same "$needed" '*seccomp*'
    same "$(sort -u <<<"$needed" | grep -vxFf <(expand_calls "${allowed[@]}"))" ''
    same "$(systemd-analyze verify --man=no "$unit" 2>&1 | grep cordon)" ''
else
    skip 'the unit, which needs systemd-analyze'
fi
same "$(grep -E 'mprotect\(.*PROT_EXEC|PROT_WRITE\|PROT_EXEC|CLONE_NEW' "$home/calls")" ''

# ---- Completion and man pages ----

completions() {
    # shellcheck disable=SC2016 # for the inner shell
    bash -c 'source "$0"; COMP_LINE=$1 COMP_POINT=${#1}; _cordon cordon "${1##*[ :]}"; echo "${COMPREPLY[*]}"' \
        "$prefix/share/bash-completion/completions/cordon" "cordon $1"
}
same "$(completions 'de')" 'deploy'
same "$(completions 'policy s')" 'suggest syscalls'
same "$(completions 'run --cpu')" '--cpu-time --cpus'
same "$(completions 'run -XX:+PrintInl')" '+PrintInlining'
same "$(completions 'run -jar ')" ''
same "$(completions 'update name --wall')" '--wall-time'
same "$(completions 'deploy name --isolation re')" 'reset reuse'
same "$(completions 'image create out --wall')" '--wall-time'
same "$(completions 'tenant add name --mem')" '--memory'
same "$(completions 'tenant list --mem')" ''

# Those of the words on stdin that the page does not have.
missing_from() {
    grep -vxFf <(sed 's/\\-/-/g' "$prefix/share/man/man${1##*.}/$1" | grep -oE '[-A-Za-z_.]+')
}
same "$("$programs/complete" '' | missing_from cordon.1)" '--version'
same "$("$programs/complete" run -- | missing_from cordon-run.1)" '--help'
same "$("$programs/complete" serve -- | missing_from cordon-serve.1)" '--help'
echo '{}' >empty.json
keys=$("$cordon" policy check empty.json | jq -r '.limits | "limits." + keys[]'
    grep -oP '(LIST\(|\.key = )"\K[a-z_.]+' "$root/policy/settings.c")
same "$keys" '*limits.memory*files.read*'
same "$(missing_from cordon-policy.5 <<<"$keys")" ''

# ---- Another JDK, and then an update of it, get images of their own ----

mkdir -m 755 "$stage/jdk"
cp -rs "$jdk/." "$stage/jdk"
cp --remove-destination "$jdk/lib/modules" "$stage/jdk/lib/modules"
chmod -R a+rX "$stage/jdk"
ln -sfn "$stage/jdk" "$programs/jdk"
chmod a-w "$programs/images"
check_jar "$stage/jdk"
before=$(own_images)
same "$before" 'boot-*'
check_jar "$stage/jdk"
same "$(own_images)" "$before"
touch -d '1 hour ago' "$stage/jdk/lib/modules"
check_jar "$stage/jdk"
same "$(own_images)" "!($before|)"
chmod u+w "$programs/images"

same "$("$programs/setup" "$home" 2>&1)" "cordon: $home is not the home of a JDK 25"

# ---- Settings that were edited outlast both targets ----

echo '{"memory": "1g"}' >"$prefix/etc/cordon/service.json"
make_target install PREFIX="$prefix"
make_target uninstall PREFIX="$prefix"
same "$(find "$prefix" ! -type d -exec cat {} +)" '{"memory": "1g"}'

finish
