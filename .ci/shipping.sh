#!/usr/bin/env bash
# Installs the committed product in each way that a user can, and builds the README's library
# example outside it. Debug builds in one shared target folder keep this quick.
set -euo pipefail
cd "$(dirname "$0")/.."

export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
mock_provider=$PWD/tests/mock/mock_provider.py
python=${SPINLOOP_TEST_BIN:+$SPINLOOP_TEST_BIN/}python3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

main() {
    git clone --quiet . "$scratch/checkout"
    cd "$scratch"
    cargo package --locked --no-verify --manifest-path checkout/Cargo.toml
    tar xzf "$CARGO_TARGET_DIR"/package/spinloop-tui-*.crate

    install_into from-checkout --path checkout
    install_into from-package --path spinloop-tui-*
    install_into from-git --git "file://$scratch/checkout"
    build_readme_example library-with-tui 'default-features = true'
    build_readme_example library-alone 'default-features = false'

    # With the source gone, a binary can only use what was built into it.
    rm -rf checkout spinloop-tui-*
    try_installed from-checkout
    try_installed from-package
    try_installed from-git
    echo "every way of installing works"
}

# install_into ROOT SOURCE...
install_into() {
    forget_our_build
    cargo install --locked --debug --root "$@"
    forget_our_build
}

# Cargo would otherwise take one copy's build of our crate for another's.
forget_our_build() {
    cargo clean --quiet --manifest-path checkout/Cargo.toml --package spinloop-tui
}

# build_readme_example FOLDER FEATURES
build_readme_example() {
    local folder=$1 features=$2
    mkdir -p "$folder/src"
    # The lines inside the README's Rust code blocks.
    awk '/^```/ { inside = /rust/; next } inside' checkout/README.md >"$folder/src/main.rs"
    cp checkout/Cargo.lock "$folder"
    cat >"$folder/Cargo.toml" <<TOML
[package]
name = "newcomer"
edition = "2024"

[dependencies]
spinloop-tui = { path = "../checkout", $features }
tokio = { version = "1", features = ["macros", "rt-multi-thread"] }

[profile.dev]
debug = false
TOML
    cargo build --manifest-path "$folder/Cargo.toml"
}

# try_installed ROOT
# Each of the loops exits with 0 only when its gate has passed.
try_installed() (
    local root=$scratch/$1
    export SPINLOOP_HOME=$root/home TMPDIR=$scratch PATH=$root/bin:$PATH
    cat >"$root/script.json" <<'JSON'
[{"tool_calls": [{"name": "write_file", "arguments": {"path": "made", "content": "x"}}]}]
JSON
    mkdir "$root/project"
    cd "$root/project"
    spinloop-tui demo tour --headless 2>/dev/null
    spinloop-tui demo race --headless 2>/dev/null
    spinloop-tui run "Make it." -m "script:$root/script.json" --verify "test -f made" \
        --headless 2>/dev/null
    try_the_dashboard
    try_watching
)

# Its page has to come with its script, which is built in.
try_the_dashboard() (
    coproc server { exec spinloop-tui web --no-open --port 0; }
    trap 'kill $!' EXIT
    local address page script
    read -r address <&"${server[0]}"
    page=$(fetch "${address%#*}")
    script=$(sed -n 's/.*<script[^>]* src="\([^"]*\)".*/\1/p' <<<"$page")
    fetch "${address%/#*}${script:?the page names no script}" >/dev/null
)

# The agent is one request, whose reply it writes to a file.
try_watching() (
    coproc provider { exec "$python" "$mock_provider" --port 0 2>/dev/null; }
    trap 'kill $!' EXIT
    local port
    read -r port <&"${provider[0]}"
    # shellcheck disable=SC2016 # The variable is the one that `watch` sets.
    OPENAI_BASE_URL=http://127.0.0.1:$port/v1 spinloop-tui watch --verify "grep -q Done reply" -- \
        sh -c 'curl -fsS -d "$1" "$OPENAI_BASE_URL/chat/completions" >reply' sh '{"model": "m"}'
    local result
    result=$(spinloop-tui replay last --json)
    [[ $result == *'"done":true'* && $result == *'"input_tokens":1000'* ]]
)

fetch() {
    curl --fail --silent --show-error --noproxy '*' "$1"
}

main
