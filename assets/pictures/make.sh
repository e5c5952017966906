#!/usr/bin/env bash
# Makes the manual's pictures from the real demos. It needs tmux, Chromium and the DejaVu fonts.
set -euo pipefail
cd "$(dirname "$0")/../.."

# shellcheck source=.ci/services.sh
source .ci/services.sh
install_tools
cargo build --release

# A store of its own keeps the tour out of your runs, and your settings out of the pictures.
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
"$SPINLOOP_TEST_BIN/python3" assets/pictures/render.py film \
    --out assets/pictures/tour.gif --still assets/pictures/run.png \
    --size 120x34 --until "verified by a command" --hold 4 \
    -- env SPINLOOP_HOME="$home" TMPDIR="$home" \
    "$PWD/target/release/spinloop-tui" demo tour --theme dark
"$SPINLOOP_TEST_BIN/python3" assets/pictures/render.py film \
    --out "$home/race.gif" --still assets/pictures/race.png \
    --size 120x33 --until "1 failing" --hold 0 \
    -- env SPINLOOP_HOME="$home" TMPDIR="$home" \
    "$PWD/target/release/spinloop-tui" demo race --theme dark
assets/pictures/dashboard.sh "$PWD/target/release/spinloop-tui"
