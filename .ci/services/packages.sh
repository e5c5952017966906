# shellcheck shell=bash
# Published packages with their own tests, which races are run on.

# shellcheck source=.ci/services/cache.sh
source "$(dirname "${BASH_SOURCE[0]}")/cache.sh"

fetch_packages() {
    _ci_install_runtimes || return
    _ci_install_once package-python _ci_python_source cachetools==6.2.1 setuptools==84.2.1 || return
    _ci_install_once package-node _ci_node_source @fastify/error@4.2.0 || return
    _ci_install_once package-rust _ci_rust_source strsim 0.11.1 || return
    export SPINLOOP_TEST_PACKAGES=$_ci_cache
}

# _ci_python_source FOLDER PACKAGE BUILD_TOOL
# The wheels beside the source let a test install it without the network.
_ci_python_source() {
    local download=("$_ci_cache/runtimes/bin/python3" -m pip --quiet download --dest "$1")
    "${download[@]}" --no-deps --no-binary :all: "$2" || return
    "${download[@]}" "$3" wheel || return
    _ci_unpack "$1" "$1"/*.tar.gz
}

# _ci_node_source FOLDER PACKAGE
_ci_node_source() {
    mkdir -p "$1" || return
    PATH=$_ci_cache/runtimes/bin:$PATH \
        npm pack --ignore-scripts --silent --pack-destination "$1" "$2" >/dev/null || return
    _ci_unpack "$1" "$1"/*.tgz
}

# _ci_rust_source FOLDER CRATE VERSION
# Cargo downloads only dependencies, so an empty crate depends on this one.
_ci_rust_source() {
    cargo new --quiet --lib --vcs none --name empty "$1" || return
    echo "$2 = \"=$3\"" >>"$1/Cargo.toml" || return
    cargo vendor --quiet --manifest-path "$1/Cargo.toml" "$1/vendor" || return
    mv "$1/vendor/$2" "$1/source"
}

# _ci_unpack FOLDER ARCHIVE
_ci_unpack() {
    mkdir "$1/source" || return
    tar --extract --file "$2" --strip-components 1 --directory "$1/source"
}
