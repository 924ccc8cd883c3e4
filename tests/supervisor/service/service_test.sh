#!/bin/bash
# The tests of `cordon serve`. Words choose some: test_runs, or -k budget.
# shellcheck source=tests/support/python.sh
source tests/support/python.sh
run_python_tests tests/supervisor/service "$@"
