# shellcheck shell=bash
# What an ordinary user does with an installed Cordon, which `cordon` names. Root plays that user as `nobody`.
# shellcheck source=tests/support/stand_in.sh
source tests/support/stand_in.sh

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
"$CORDON_JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror Echo.java
"$CORDON_JDK/bin/jar" -J-XX:TieredStopAtLevel=1 -cfe echo.jar Echo Echo.class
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
    local url pid client
    : >"$stage/log"
    "${as_user[@]}" "$@" "$cordon" serve --listen 127.0.0.1:0 2>"$stage/log" &
    background=($!)
    until grep -q '"listening"' "$stage/log" || ! kill -0 "${background[0]}"; do sleep 0.05; done
    read -r url pid < <(jq -r 'select(.event == "listening") | "\(.url) \(.pid)"' "$stage/log")
    client=("${as_user[@]}" env "CORDON_URL=${url:?$(<"$stage/log")}" "$cordon")
    command_line='cordon deploy, and cordon invoke'
    "${client[@]}" deploy echo -cp echo.jar --handler Echo >/dev/null
    same "$("${client[@]}" invoke echo --data hello)" 'echo hello'
    same "$(curl -sS --noproxy '*' -H "Authorization: Bearer $(<"$home/.local/state/cordon/admin.token")" \
        -d '{"files": {"Main.java": "void main() { IO.print(6 * 7); }"}}' "$url/v1/runs" | jq -r '.runs[0].stdout')" 42
    kill "$pid"
    wait "${background[0]}"
    background=()
    same "$(grep '"error"' "$stage/log")" ''
}
