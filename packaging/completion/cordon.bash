# shellcheck shell=bash
# Completion of `cordon` for bash.

_cordon() {
    # Bash's own words are also split at colons, as in -XX:+Name, and only the last piece is replaced.
    local line=${COMP_LINE:0:COMP_POINT} words
    read -ra words <<<"$line"
    [[ $line != *' ' ]] || words+=('')
    mapfile -t COMPREPLY < <("@PROGRAMS@/complete" "${words[@]:1}")
    COMPREPLY=("${COMPREPLY[@]#"${words[-1]%"$2"}"}")
    case ${COMPREPLY[*]} in *= | -D | -Xm? | -Xss) compopt -o nospace 2>/dev/null ;; esac
}
complete -o default -F _cordon cordon
