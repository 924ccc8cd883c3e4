#!/bin/bash
# The tests of `cordon serve --nats`. Words choose some: test_failures, or -k budget.
# shellcheck source=tests/support/python.sh
source tests/support/python.sh
need nats-server
run_python_tests tests/supervisor/cluster "$@"
