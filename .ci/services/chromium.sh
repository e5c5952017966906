# shellcheck shell=bash
# A browser for the tests of the dashboard. Source this file, then call:
#
#   prepare_chromium  exports SPINLOOP_TEST_CHROMIUM; it fails where there is none to be had
#
# One that the caller has named, or that is on PATH, is used as it is.

prepare_chromium() {
    if _ci_find_chromium; then
        return 0
    fi
    if [[ $EUID != 0 ]] || ! command -v apt-get >/dev/null; then
        return 1
    fi
    # The caller skips the tests after a failure, and a broken install is no reason for that.
    apt-get update -qq || exit
    DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends chromium fonts-dejavu-core >/dev/null ||
        exit
    _ci_find_chromium
}

_ci_find_chromium() {
    local name program
    if [[ -n ${SPINLOOP_TEST_CHROMIUM:-} ]]; then
        return 0
    fi
    for name in chromium chromium-browser google-chrome; do
        # Ubuntu has a stub under one of these names, which only says to install a snap.
        if program=$(command -v "$name") && "$program" --version &>/dev/null; then
            export SPINLOOP_TEST_CHROMIUM=$program
            return 0
        fi
    done
    return 1
}
