# shellcheck shell=bash
# A private llama.cpp server on loopback, with a window of 2,048 tokens. It serves the weights that
# Ollama has converted, so start_ollama has to have run.

# shellcheck source=.ci/services/cache.sh
source "$(dirname "${BASH_SOURCE[0]}")/cache.sh"

_ci_llama_cpp_pid=

start_llama_cpp() {
    stop_llama_cpp
    _ci_install_once llama-cpp _ci_from_conda 'llama.cpp=9222=cpu*' || return
    local folder=$_ci_cache/llama-cpp weights
    local log=$folder/serve.$BASHPID.log
    # Of Ollama's blobs, only one is in this format.
    for weights in "$_ci_cache"/models/store/blobs/*; do
        if cmp --silent --bytes 4 "$weights" <(printf GGUF); then
            break
        fi
    done
    : >"$log" || return

    # With port 0 the kernel picks the port. One thread, because the tests compete for the cores.
    env -i HOME="$folder" "$folder/bin/llama-server" --model "$weights" --alias smol \
        --host 127.0.0.1 --port 0 --ctx-size 2048 --parallel 1 --threads 1 --offline \
        </dev/null >>"$log" 2>&1 &
    _ci_llama_cpp_pid=$!

    local deadline=$((SECONDS + 60)) url
    while ((SECONDS < deadline)) && kill -0 "$_ci_llama_cpp_pid" 2>/dev/null; do
        url=$(sed -n 's|.*server is listening on \(http://127\.0\.0\.1:[0-9]*\).*|\1|p' "$log")
        if [[ -n $url ]]; then
            export SPINLOOP_TEST_LLAMA_CPP=$url
            return 0
        fi
        sleep 0.1
    done
    echo "error: llama.cpp did not come up; $log ends:" >&2
    tail -n 20 "$log" >&2
    stop_llama_cpp
    return 1
}

stop_llama_cpp() {
    unset SPINLOOP_TEST_LLAMA_CPP
    if [[ -n $_ci_llama_cpp_pid ]]; then
        kill "$_ci_llama_cpp_pid" 2>/dev/null || true
        wait "$_ci_llama_cpp_pid" 2>/dev/null || true
        _ci_llama_cpp_pid=
    fi
}
