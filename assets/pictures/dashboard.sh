#!/usr/bin/env bash
# dashboard.sh BINARY
# Draws the dashboard's page of the demo race's winner. make.sh calls it, with its tools installed.
set -euo pipefail
cd "$(dirname "$0")/../.."
binary=$1

# shellcheck source=.ci/services/chromium.sh
source .ci/services/chromium.sh
prepare_chromium
PATH=$SPINLOOP_TEST_BIN:$PATH
npm --prefix tests/web ci --no-audit --no-fund

home=$(mktemp -d)
export SPINLOOP_HOME=$home
trap 'rm -rf "$home"' EXIT

# The demo has its made-up prices only on the screen.
python3 assets/pictures/render.py film \
    --out "$home/race.gif" --until "branch 3 wins" --hold 0 \
    -- env SPINLOOP_HOME="$home" TMPDIR="$home" "$binary" demo race
winner=$("$binary" runs --outcome "done" | cut -d ' ' -f 1)

coproc server { exec "$binary" web --port 0 --no-open; }
trap 'kill "$!"; rm -rf "$home"' EXIT
read -r address <&"${server[0]}"

node tests/web/picture.js "${address/\/#//runs/$winner/steps/3#}" assets/pictures/dashboard.png
