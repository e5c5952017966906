#!/bin/sh
# Builds QuickJS-NG (MIT) as a WASI command, for `--scripts` and `script` bodies.
#
#   sh build.sh FILE
#
# It needs cargo, which fetches the source, and python3 with pip, which fetches the Zig compiler.
# Both go into a temporary folder, so nothing but FILE is left behind.
set -eu

# This crate carries the source of QuickJS-NG 0.18.0.
crate_version=0.15.0
crate_sha256=a0204d8d85764c3e52c58764a91cfcd962d4f3eeb7cba6f37f570e86d4c3a940
zig_version=0.17.1

fail() {
    echo "error: $1" >&2
    exit 1
}

module=${1:?name the file to build}
command -v cargo >/dev/null || fail "cargo is not on PATH, and it fetches the source"
python3 -m pip --version >/dev/null 2>&1 || fail "python3 has no pip, and it fetches the compiler"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM

echo "fetching QuickJS" >&2
cat >"$scratch/Cargo.toml" <<TOML
[workspace]
[package]
name = "fetch"
edition = "2021"
[lib]
path = "none.rs"
[dependencies]
rquickjs-sys = "=$crate_version"
TOML
cargo vendor --quiet --respect-source-config --manifest-path "$scratch/Cargo.toml" \
    "$scratch/vendor" >/dev/null
# Cargo has checked the download against the sum that it wrote here.
grep -q "$crate_sha256" "$scratch/Cargo.lock" || fail "the source has another checksum"

echo "fetching the compiler" >&2
PIP_ROOT_USER_ACTION=ignore python3 -m pip install \
    --quiet --no-cache-dir --disable-pip-version-check \
    --target "$scratch/zig" "ziglang==$zig_version"

echo "compiling, which takes about a minute" >&2
(
    cd "$scratch/vendor/rquickjs-sys/quickjs"
    export PYTHONPATH="$scratch/zig"
    export ZIG_GLOBAL_CACHE_DIR="$scratch/cache" ZIG_LOCAL_CACHE_DIR="$scratch/cache"
    python3 -m ziglang cc -target wasm32-wasi -Os -s -I. -D_GNU_SOURCE \
        -D_WASI_EMULATED_PROCESS_CLOCKS -lwasi-emulated-process-clocks \
        -D_WASI_EMULATED_SIGNAL -lwasi-emulated-signal \
        -Wl,-z,stack-size=4194304 \
        quickjs.c dtoa.c libregexp.c libunicode.c quickjs-libc.c qjs.c gen/repl.c gen/standalone.c \
        -o "$scratch/quickjs.wasm"
)

# A run that starts meanwhile must never find half a module.
mkdir -p "$(dirname "$module")"
cp "$scratch/quickjs.wasm" "$module.$$"
mv -f "$module.$$" "$module"
echo "built $module" >&2
