#!/usr/bin/env bash
# Installs the committed product in each way that a user can, and builds the README's library example outside it.
# Debug builds in one shared target folder keep this quick.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone -q . "$scratch/checkout"
cd "$scratch"

cargo package --locked --no-verify --manifest-path checkout/Cargo.toml
tar xzf "$CARGO_TARGET_DIR"/package/spinloop-tui-*.crate
install_from() {
    # Cargo would otherwise take another copy's build of our crate for this one's.
    cargo clean -q --manifest-path checkout/Cargo.toml -p spinloop-tui
    cargo install --locked --debug --root "$@"
    cargo clean -q --manifest-path checkout/Cargo.toml -p spinloop-tui
}
install_from from-checkout --path checkout
install_from from-package --path spinloop-tui-*
install_from from-git --git "file://$scratch/checkout"

for features in true false; do
    mkdir -p "library-$features/src"
    awk '/^```/ { inside = /rust/; next } inside' checkout/README.md > "library-$features/src/main.rs"
    cp checkout/Cargo.lock "library-$features"
    cat > "library-$features/Cargo.toml" <<TOML
[package]
name = "newcomer"
edition = "2024"

[dependencies]
spinloop-tui = { path = "../checkout", default-features = $features }
tokio = { version = "1", features = ["macros", "rt-multi-thread"] }

[profile.dev]
debug = false
TOML
    cargo build --manifest-path "library-$features/Cargo.toml"
done

rm -rf checkout spinloop-tui-*
echo '[{"tool_calls": [{"name": "write_file", "arguments": {"path": "made", "content": "x"}}]}]' > script.json
for root in from-checkout from-package from-git; do
    mkdir "$root/project"
    (
        cd "$root/project"
        export SPINLOOP_HOME="$scratch/$root/home" TMPDIR="$scratch"
        ../bin/spinloop-tui demo tour --headless 2> /dev/null
        ../bin/spinloop-tui run "Make it." -m "script:$scratch/script.json" --verify "test -f made" --headless 2> /dev/null
    )
done
echo "every way of installing works"
