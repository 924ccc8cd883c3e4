#!/bin/bash
# The console in headless Chromium. With SCREENSHOTS set to a folder, it leaves pictures there.
set -eu
if ! command -v chromedriver >/dev/null && [ -z "${CI:-}" ]; then
    echo "skipped $0: 'scripts/install-packages --development' installs Chromium"
    exit
fi
PYTHONPATH=tests/supervisor/service exec /usr/bin/python3 -B tests/console/test_page.py "$@"
