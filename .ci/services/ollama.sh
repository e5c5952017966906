# shellcheck shell=bash
# A private Ollama server on loopback, which serves one small model under three names:
#
#   smol         plain chat; a request that offers tools is refused
#   smol-tools   native tool calls
#   smol-text    the same as smol, named for the tests of calls that are written as text
#
# Only their templates differ. Ollama grants tool support to a template that mentions .Tools, and
# looks for calls after the tag that follows `if .ToolCalls`. The model was not trained on that
# form, so tools.tmpl shows it three examples.

# shellcheck source=.ci/services/cache.sh
source "$(dirname "${BASH_SOURCE[0]}")/cache.sh"

# The 135M model of this family is quicker, but most of its tool calls are malformed.
_ci_model=${SPINLOOP_CI_MODEL:-HuggingFaceTB/SmolLM2-360M-Instruct}
_ci_templates=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
_ci_ollama_pid=
_ci_ollama_address=

# A model that cannot be downloaded is no failure: SPINLOOP_TEST_OLLAMA then stays unset.
start_ollama() {
    stop_ollama
    _ci_install_runtimes || return
    _ci_install_once ollama _ci_from_conda 'ollama=0.24.0=cpu*' || return
    _ci_install_once hub _ci_from_pip huggingface_hub==2.8.0 || return
    if ! _ci_install_once weights _ci_download_weights "$_ci_model"; then
        printf '\n!!! %s\n!!! %s\n\n' "WARNING: $_ci_model could not be downloaded." \
            "No Ollama server was started, so NOTHING IS TESTED AGAINST A REAL MODEL." >&2
        return 0
    fi
    # The templates count as pins, so that an edit to one creates the models again.
    _ci_install_once models _ci_create_models \
        "$_ci_model" "$(cat "$_ci_templates"/*.tmpl | cksum)" || return
    _ci_serve "$_ci_cache/models" || return
    export SPINLOOP_TEST_OLLAMA=$_ci_ollama_address
}

stop_ollama() {
    unset SPINLOOP_TEST_OLLAMA
    if [[ -z $_ci_ollama_pid ]]; then
        return 0
    fi
    # On SIGTERM the server also ends its model runners. It may have ended by itself already.
    kill "$_ci_ollama_pid" 2>/dev/null || true
    wait "$_ci_ollama_pid" 2>/dev/null || true
    _ci_ollama_pid=
}

# _ci_download_weights FOLDER MODEL
_ci_download_weights() {
    local folder=$1 model=$2
    # A home of its own keeps the caller's token out of it.
    HF_HOME=$_ci_cache/hub/home HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_UPDATE_CHECK=1 \
        "$_ci_cache/hub/bin/hf" download --quiet --local-dir "$folder" "$model" \
        config.json generation_config.json model.safetensors \
        special_tokens_map.json tokenizer.json tokenizer_config.json >/dev/null
}

# _ci_create_models FOLDER
# It runs in the subshell of _ci_install_once, so the trap ends the server that it needs.
_ci_create_models() {
    local folder=$1
    mkdir -p "$folder" || return
    trap stop_ollama EXIT
    _ci_serve "$folder" || return
    _ci_create_model "$folder" smol "$_ci_cache/weights" chat.tmpl || return
    _ci_create_model "$folder" smol-text smol chat.tmpl || return
    _ci_create_model "$folder" smol-tools smol tools.tmpl
}

# _ci_create_model FOLDER NAME FROM TEMPLATE
_ci_create_model() {
    local folder=$1 name=$2 from=$3 template=$_ci_templates/$4
    local modelfile=$folder/$name.Modelfile log=$folder/$name.log

    # One thread, because several slow to a crawl when the tests compete for their cores.
    cat >"$modelfile" <<MODELFILE || return
FROM $from
TEMPLATE """$(<"$template")
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
MODELFILE
    if ! HOME=$folder OLLAMA_HOST=$_ci_ollama_address "$_ci_cache/ollama/bin/ollama" \
        create "$name" --file "$modelfile" >"$log" 2>&1; then
        tail -n 5 "$log" >&2
        return 1
    fi
}

# _ci_serve FOLDER
# Starts a server for the models in this folder, and waits until it answers.
_ci_serve() {
    local folder=$1
    local log=$folder/serve.$BASHPID.log
    # A recent log may belong to a server that another run still uses.
    find "$folder" -maxdepth 1 -name 'serve.*.log' -mtime +1 -delete || return
    : >"$log" || return

    # With port 0 the kernel picks the port, so no other process can get there first.
    # Descriptor 9 is the lock of an install, which the server must not keep.
    # On a CPU, flash attention makes a long prompt slower.
    env -i HOME="$folder" PATH=/usr/bin:/bin OLLAMA_MODELS="$folder/store" \
        OLLAMA_HOST=127.0.0.1:0 OLLAMA_NO_CLOUD=1 OLLAMA_NOPRUNE=1 OLLAMA_FLASH_ATTENTION=0 \
        "$_ci_cache/ollama/bin/ollama" serve </dev/null >>"$log" 2>&1 9>&- &
    _ci_ollama_pid=$!

    if ! _ci_await_server "$log"; then
        echo "error: the Ollama server did not come up; $log ends:" >&2
        tail -n 20 "$log" >&2
        stop_ollama
        return 1
    fi
}

# _ci_await_server LOG
# Learns the server's address from its log. A minute is enough even on a busy machine.
_ci_await_server() {
    local log=$1 deadline=$((SECONDS + 60))
    while ((SECONDS < deadline)) && kill -0 "$_ci_ollama_pid" 2>/dev/null; do
        _ci_ollama_address=$(sed -n 's/.*Listening on \(127\.0\.0\.1:[0-9]*\).*/\1/p' "$log")
        if [[ -n $_ci_ollama_address ]] && _ci_server_answers; then
            return 0
        fi
        sleep 0.1
    done
    return 1
}

_ci_server_answers() {
    curl --fail --silent --noproxy '*' --max-time 5 --output /dev/null \
        "http://$_ci_ollama_address/api/version"
}
