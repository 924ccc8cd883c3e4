# shellcheck shell=bash
# What an ordinary user does with an installed Cordon, which `cordon` names. Root plays that user as `nobody`.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh

home=$stage/home
mkdir -m 777 "$home"
chmod 755 "$stage" "$work"
chmod 1777 "$TMPDIR"
install -m 666 /dev/null "$stage/report"
as_user=(env -i "HOME=$home" "TMPDIR=$TMPDIR" PATH=/usr/bin:/bin)
[ "$(id -u)" != 0 ] || as_user+=(setpriv --reuid=65534 --regid=65534 --clear-groups --no-new-privs --bounding-set=-all)

cat >Echo.java <<'JAVA'
public class Echo implements java.util.function.Function<String, String> {
    public static void main(String[] words) {
        System.out.println(System.getProperty("java.home"));
    }

    public String apply(String text) {
        return "echo " + text;
    }
}
JAVA
java_compile Echo.java || exit
jdk_tool jar -cfe echo.jar Echo Echo.class
chmod 644 Echo.java echo.jar

own_images() {
    find "$home" -name '*.image' -printf '%f %i\n'
}

# check_jar JDK
check_jar() {
    expect ok "$1" -jar echo.jar
    same "$err" ''
}

# check_function WRAPPER...: also compiles and runs a source. The service is started through the wrapper.
check_function() {
    start_service "${as_user[@]}" "$@" "$cordon" serve
    local client=("${as_user[@]}" env "CORDON_URL=$CORDON_URL" "$cordon")
    command_line='cordon deploy, and cordon invoke'
    "${client[@]}" deploy echo -cp echo.jar --handler Echo >/dev/null
    same "$("${client[@]}" invoke echo --data hello)" 'echo hello'
    same "$(curl -sS --noproxy '*' -H "Authorization: Bearer $(<"$home/.local/state/cordon/admin.token")" \
        -d '{"files": {"Main.java": "void main() { IO.print(6 * 7); }"}}' "$CORDON_URL/v1/runs" |
        jq -r '.runs[0].stdout')" 42
    stop_service
    same "$(grep '"error"' "$stage/log")" ''
}
