#!/bin/bash
# Every class of the JDK passes the checks that a guest's class gets.
set -euo pipefail
"$CORDON_JDK/bin/jimage" list "$CORDON_JDK/lib/modules" | "${CORDON_BUILD:-build}/tests/worker/verify/survey_program"
echo "ok   survey"
