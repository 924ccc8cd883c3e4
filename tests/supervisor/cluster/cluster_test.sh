#!/bin/bash
# The tests of `cordon serve --nats`. Words choose some: test_failures, or -k budget.
set -eu
PATH=$PATH:/usr/sbin
if ! command -v nats-server >/dev/null && [ -z "${CI:-}" ]; then
    echo "skipped $0: 'scripts/install-packages --development' installs nats-server"
    exit
fi
CORDON_BUILD=$(realpath "${CORDON_BUILD:-build}")
export CORDON_BUILD PYTHONPATH=../service
cd "$(dirname "$0")"
exec /usr/bin/python3 -B -m unittest "$@"
