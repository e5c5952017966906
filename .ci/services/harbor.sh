# shellcheck shell=bash
# The whole of Harbor, and bubblewrap, which stands in for its container engine.

# shellcheck source=.ci/services/cache.sh
source "$(dirname "${BASH_SOURCE[0]}")/cache.sh"

# The output of `pip freeze` after `pip install harbor==VERSION`.
_ci_harbor_pins=$(realpath "$(dirname "${BASH_SOURCE[0]}")/harbor.txt")

# Exports SPINLOOP_TEST_HARBOR, the folder with `harbor` and its Python, and SPINLOOP_TEST_BWRAP.
install_harbor() {
    local pins
    mapfile -t pins <"$_ci_harbor_pins" || return
    _ci_install_runtimes || return
    _ci_install_once bubblewrap _ci_from_conda bubblewrap=0.11.1 || return
    # A run imports few of these modules, so compiling them all would only cost time.
    _ci_install_once harbor-cli _ci_from_pip --no-deps --no-compile "${pins[@]}" || return
    export SPINLOOP_TEST_HARBOR=$_ci_cache/harbor-cli/bin
    export SPINLOOP_TEST_BWRAP=$_ci_cache/bubblewrap/bin/bwrap
}
