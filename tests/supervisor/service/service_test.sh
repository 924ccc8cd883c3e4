#!/bin/bash
# The tests of `cordon serve`. Words choose some: test_runs, or -k budget.
# Debian's Python is the one that has python3-boto3.
set -eu
CORDON_BUILD=$(realpath "${CORDON_BUILD:-build}")
export CORDON_BUILD
cd "$(dirname "$0")"
exec /usr/bin/python3 -B -E -m unittest "$@"
