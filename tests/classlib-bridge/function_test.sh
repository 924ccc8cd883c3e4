#!/bin/bash
# What a function's worker promises, seen through a service. The tests are in function/; words choose some: -k random.
set -eu
CORDON_BUILD=$(realpath "${CORDON_BUILD:-build}")
export CORDON_BUILD PYTHONPATH=$PWD/tests/supervisor/service
cd "$(dirname "$0")/function"
exec /usr/bin/python3 -B -m unittest "$@"
