# shellcheck shell=bash
# The real programs that the checks run. Source this file, then call:
#
#   install_tools   exports SPINLOOP_TEST_BIN, one folder of pinned tools
#   fetch_packages  exports SPINLOOP_TEST_PACKAGES, which holds the source of published packages
#   build_quickjs   exports SPINLOOP_TEST_QUICKJS, the module that runs JavaScript
#   install_mcp_servers  adds those, and their conformance suite, to SPINLOOP_TEST_BIN
#   start_ollama    exports SPINLOOP_TEST_OLLAMA, the address of a private server
#   stop_ollama     ends that server, and is harmless when none was started
#   start_llama_cpp exports SPINLOOP_TEST_LLAMA_CPP; it serves the model that start_ollama made
#   stop_llama_cpp  ends that server
#   prepare_disks   fails unless tests can mount disks of their own, which takes root
#
# They need micromamba, curl and flock, and keep all that they install in SPINLOOP_CI_CACHE.
#
# A caller may use them in a condition, where `set -e` is off, so every step passes its failure
# on by hand. Names that start with `_ci_` are private to these files.

# shellcheck source=.ci/services/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/services/tools.sh"
# shellcheck source=.ci/services/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/services/packages.sh"
# shellcheck source=.ci/services/wasm.sh
source "$(dirname "${BASH_SOURCE[0]}")/services/wasm.sh"
# shellcheck source=.ci/services/mcp.sh
source "$(dirname "${BASH_SOURCE[0]}")/services/mcp.sh"
# shellcheck source=.ci/services/ollama.sh
source "$(dirname "${BASH_SOURCE[0]}")/services/ollama.sh"
# shellcheck source=.ci/services/llama_cpp.sh
source "$(dirname "${BASH_SOURCE[0]}")/services/llama_cpp.sh"
# shellcheck source=.ci/services/disks.sh
source "$(dirname "${BASH_SOURCE[0]}")/services/disks.sh"
