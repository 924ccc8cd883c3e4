# shellcheck shell=bash
# For scripts whose tests are in Python. Source it from the repository's root.

# need PROGRAM: without it the script is skipped, or in CI it fails.
need() {
    PATH=$PATH:/usr/sbin command -v "$1" >/dev/null && return
    echo "$0 needs $1, which 'scripts/install-packages --development' installs"
    [ -z "${CI:-}" ] || exit 1
    exit 77
}

# run_python_tests FOLDER [WORD...]: the words choose tests, as for unittest. Debian's Python has the packages.
run_python_tests() {
    CORDON_BUILD=$(realpath "${CORDON_BUILD:-build}")
    export CORDON_BUILD PYTHONPATH=$PWD/tests/supervisor/service
    cd "$1" && exec /usr/bin/python3 -B -m unittest "${@:2}"
}
