#!/bin/bash
# The console in headless Chromium. With SCREENSHOTS set to a folder, it leaves pictures there.
# shellcheck source=tests/support/python.sh
source tests/support/python.sh
need chromedriver
[ -z "${SCREENSHOTS:-}" ] || SCREENSHOTS=$(realpath "$SCREENSHOTS")
run_python_tests tests/console "$@"
