# shellcheck shell=bash
# Real QuickJS, built by the recipe that users get.

# shellcheck source=.ci/services/cache.sh
source "$(dirname "${BASH_SOURCE[0]}")/cache.sh"

_ci_quickjs_recipe=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../assets/quickjs/build.sh")

build_quickjs() {
    _ci_install_runtimes || return
    # The recipe holds the pins, so it is built again whenever the recipe changes.
    _ci_install_once quickjs _ci_follow_quickjs_recipe "$(cksum <"$_ci_quickjs_recipe")" || return
    export SPINLOOP_TEST_QUICKJS=$_ci_cache/quickjs/quickjs.wasm
}

_ci_follow_quickjs_recipe() {
    PATH=$_ci_cache/runtimes/bin:$PATH sh "$_ci_quickjs_recipe" "$1/quickjs.wasm"
}
