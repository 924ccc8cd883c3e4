#!/bin/bash
# What a function's worker promises, seen through a service. The tests are in function/; words choose some: -k random.
# shellcheck source=tests/support/python.sh
source tests/support/python.sh
run_python_tests tests/classlib-bridge/function "$@"
