# shellcheck shell=bash
# Pinned linters, test runners and agent CLIs, gathered in one folder that can go on a PATH.

# shellcheck source=.ci/services/cache.sh
source "$(dirname "${BASH_SOURCE[0]}")/cache.sh"

install_tools() {
    _ci_install_runtimes || return
    _ci_install_once linters _ci_from_conda shellcheck=0.11.0 actionlint=1.7.12 || return
    _ci_install_once python _ci_from_pip \
        pytest==9.2.0 mypy==2.5.0 ruff==0.17.8 pillow==13.0.0 wcwidth==0.9.6 || return
    _ci_install_once poetry _ci_from_pip poetry==2.5.4 || return
    _ci_install_once javascript _ci_from_npm jest@30.5.2 mocha@12.0.3 || return
    _ci_install_once javascript-linters _ci_from_npm \
        eslint@10.0.3 @eslint/js@10.0.1 typescript@7.1.2 || return
    _ci_install_once tracer _ci_from_conda strace=7.2 || return
    # The build of Go that can call C would bring a C compiler with it.
    _ci_install_once go _ci_from_conda go-nocgo=1.26.3 || return
    # Harbor's validator needs only pydantic. Its other dependencies take hundreds of megabytes.
    _ci_install_once harbor _ci_from_pip --no-deps \
        harbor==0.26.0 pydantic==2.14.4 pydantic_core==2.50.5 \
        annotated-types==0.8.0 typing-inspection==0.4.5 typing_extensions==4.16.0 || return
    _ci_install_once agents _ci_from_npm \
        @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 \
        opencode-ai@1.19.5 @github/copilot@1.0.102 || return
    _ci_install_once gemini _ci_from_npm @google/gemini-cli@0.72.0 || return
    _ci_install_once sdks _ci_from_pip openai==3.77.0 anthropic==2.25.0 || return

    mkdir -p "$_ci_cache/bin" || return
    _ci_offer runtimes/bin node npm npx || return
    _ci_offer linters/bin shellcheck actionlint || return
    _ci_offer python/bin python3 pytest mypy ruff || return
    _ci_offer poetry/bin poetry || return
    _ci_offer javascript/node_modules/.bin jest mocha || return
    _ci_offer javascript-linters/node_modules/.bin eslint tsc || return
    _ci_offer tracer/bin strace || return
    _ci_offer go/bin go gofmt || return
    _ci_offer agents/node_modules/.bin claude codex opencode copilot || return
    _ci_offer gemini/node_modules/.bin gemini || return
    _ci_write_launcher python-with-sdks "$_ci_cache/sdks/bin/python3" || return
    _ci_write_launcher atif-validate \
        "$_ci_cache/harbor/bin/python3" -m harbor.utils.trajectory_validator || return
    export SPINLOOP_TEST_BIN=$_ci_cache/bin
}

# _ci_offer FOLDER TOOLS...
# Gives each of the tools in this folder of the cache a launcher under its own name.
_ci_offer() {
    local folder=$_ci_cache/$1 tool
    shift
    for tool in "$@"; do
        _ci_write_launcher "$tool" "$folder/$tool" || return
    done
}

# _ci_write_launcher NAME COMMAND...
# It is a script, because Python reached through a symlink would not find its virtual environment.
_ci_write_launcher() {
    local launcher=$_ci_cache/bin/$1
    shift
    local draft=$launcher.$$
    printf '#!/bin/sh\nexec %s "$@"\n' "${*@Q}" >"$draft" || return
    chmod +x "$draft" || return
    # It is renamed into place, because another run may be executing the launcher.
    mv -f "$draft" "$launcher"
}
