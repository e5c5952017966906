# shellcheck shell=bash
# The real programs that the tests run against. Source this file, then call:
#
#   install_tools   exports SPINLOOP_TEST_BIN, one folder of pinned tools
#   start_ollama    exports SPINLOOP_TEST_OLLAMA, the address of a private server
#   stop_ollama     ends that server; harmless when none was started
#
# Needs micromamba, curl and flock. Everything is kept in SPINLOOP_CI_CACHE, and a part is
# installed again only when its pins change.
#
# Callers may use these functions in a condition, where `set -e` is off, so every step
# passes its failure on by hand.

_ci_cache=${SPINLOOP_CI_CACHE:-$HOME/.cache/spinloop-ci}
[[ $_ci_cache == /* ]] || _ci_cache=$PWD/$_ci_cache
# The 135M model of this family is quicker, but most of its tool calls are malformed.
_ci_model=${SPINLOOP_CI_MODEL:-HuggingFaceTB/SmolLM2-360M-Instruct}
_ci_ollama_pid=

install_tools() {
    _ci_once runtimes _ci_conda python=3.13.16 pip=26.2.1 nodejs=24.16.0 shellcheck=0.11.0 || return
    _ci_once python _ci_venv pytest==9.2.0 mypy==2.5.0 ruff==0.17.8 \
        pillow==13.0.0 wcwidth==0.9.6 || return
    # Harbor's validator needs only pydantic; its other dependencies run to hundreds of megabytes.
    _ci_once harbor _ci_venv --no-deps harbor==0.26.0 pydantic==2.14.4 pydantic_core==2.50.5 \
        annotated-types==0.8.0 typing-inspection==0.4.5 typing_extensions==4.16.0 || return
    _ci_once agents _ci_npm @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 \
        opencode-ai@1.19.5 @github/copilot@1.0.102 || return

    local tool
    mkdir -p "$_ci_cache/bin" || return
    for tool in node npm npx shellcheck; do
        _ci_launcher "$tool" "$_ci_cache/runtimes/bin/$tool" || return
    done
    for tool in python3 pytest mypy ruff; do
        _ci_launcher "$tool" "$_ci_cache/python/bin/$tool" || return
    done
    for tool in claude codex opencode copilot; do
        _ci_launcher "$tool" "$_ci_cache/agents/node_modules/.bin/$tool" || return
    done
    _ci_launcher atif-validate "$_ci_cache/harbor/bin/python3" -m harbor.utils.trajectory_validator || return
    export SPINLOOP_TEST_BIN=$_ci_cache/bin
}

# Serves one set of weights under three names:
#
#   smol         plain chat; a request that offers tools is refused
#   smol-tools   native tool calls
#   smol-text    the same as smol, named for tests of calls written as text
start_ollama() {
    stop_ollama
    _ci_once ollama _ci_conda 'ollama=0.24.0=cpu*' || return
    if ! _ci_once weights _ci_weights "$_ci_model"; then
        printf '\n!!! %s\n!!! %s\n\n' "WARNING: $_ci_model could not be downloaded." \
            "No Ollama server was started, so NOTHING IS TESTED AGAINST A REAL MODEL." >&2
        return 0
    fi
    _ci_once models _ci_models "$_ci_model" "$(_ci_chat_template)" "$(_ci_tools_template)" || return
    _ci_serve "$_ci_cache/models" || return
    export SPINLOOP_TEST_OLLAMA=$_ci_ollama_host
}

stop_ollama() {
    unset SPINLOOP_TEST_OLLAMA
    [[ -n $_ci_ollama_pid ]] || return 0
    # On SIGTERM the server also ends the model runners that it started.
    kill "$_ci_ollama_pid" 2>/dev/null || true
    wait "$_ci_ollama_pid" 2>/dev/null || true
    _ci_ollama_pid=
}

# _ci_once NAME INSTALLER ARGS...
# Runs `INSTALLER FOLDER ARGS...` in a subshell, unless it has already finished with these arguments.
_ci_once() (
    local name=$1 installer=$2 folder=$_ci_cache/$1
    shift 2
    mkdir -p "$_ci_cache" || exit
    exec 9>"$folder.lock" && flock 9 || exit
    [[ -d $folder && -f $folder.done && $(<"$folder.done") == "$*" ]] && exit 0
    echo "installing $name in $folder" >&2
    rm -rf "$folder" "$folder.done" && "$installer" "$folder" "$@" && printf '%s\n' "$*" >"$folder.done"
)

_ci_conda() {
    if ! command -v micromamba >/dev/null; then
        echo "error: micromamba is not on PATH, and the test tools are installed with it" >&2
        return 1
    fi
    micromamba create --quiet --yes --root-prefix "$_ci_cache/mamba" --prefix "$1" \
        --override-channels --channel conda-forge "${@:2}"
}

_ci_venv() {
    "$_ci_cache/runtimes/bin/python3" -m venv "$1" &&
        "$1/bin/python3" -m pip install --quiet --no-cache-dir --disable-pip-version-check "${@:2}"
}

_ci_npm() {
    mkdir -p "$1" || return
    # These two put their native program in place with an install script.
    echo '{"private":true,"allowScripts":{"@anthropic-ai/claude-code":true,"opencode-ai":true}}' \
        >"$1/package.json" || return
    # npm keeps the caller's settings, but the scripts it runs get an empty home.
    mkdir "$1/home" || return
    local settings=${npm_config_userconfig:-${NPM_CONFIG_USERCONFIG:-$HOME/.npmrc}}
    npm_config_userconfig=$settings HOME=$1/home PATH=$_ci_cache/runtimes/bin:$PATH \
        npm install --prefix "$1" --save-exact --no-audit --no-fund --loglevel error "${@:2}" &&
        rm -rf "${1:?}/home"
}

# _ci_launcher NAME COMMAND...
# A script, because Python reached through a symlink would not find its virtual environment.
# It is renamed into place, because another run may be executing the old one.
_ci_launcher() {
    local file=$_ci_cache/bin/$1 word
    {
        printf '#!/bin/sh\nexec'
        for word in "${@:2}"; do printf ' %s' "${word@Q}"; done
        printf ' "$@"\n'
    } >"$file.$$" && chmod +x "$file.$$" && mv -f "$file.$$" "$file"
}

_ci_weights() {
    local file
    mkdir -p "$1" || return
    for file in config.json generation_config.json special_tokens_map.json tokenizer.json \
        tokenizer_config.json model.safetensors; do
        curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 --max-time 900 \
            --output "$1/$file" "https://huggingface.co/$2/resolve/main/$file" || return
    done
}

# _ci_models FOLDER MODEL CHAT_TEMPLATE TOOLS_TEMPLATE
_ci_models() {
    mkdir -p "$1" || return
    trap stop_ollama EXIT
    _ci_serve "$1" &&
        _ci_create "$1" smol "$_ci_cache/weights" "$3" &&
        _ci_create "$1" smol-text smol "$3" &&
        _ci_create "$1" smol-tools smol "$4"
}

# _ci_create FOLDER NAME FROM TEMPLATE
# One thread, because several slow to a crawl when the tests compete for their cores.
_ci_create() {
    printf 'FROM %s\nTEMPLATE """%s\n"""\nPARAMETER stop <|im_end|>\nPARAMETER num_thread 1\n' \
        "$3" "$4" >"$1/$2.Modelfile" || return
    if ! HOME=$1 OLLAMA_HOST=$_ci_ollama_host "$_ci_cache/ollama/bin/ollama" \
        create "$2" --file "$1/$2.Modelfile" >"$1/$2.log" 2>&1; then
        tail -n 5 "$1/$2.log" >&2
        return 1
    fi
}

# _ci_serve FOLDER
# The server takes a port from the kernel and logs it, so no other process can get there first.
_ci_serve() {
    local log=$1/serve.$BASHPID.log deadline=$((SECONDS + 60))
    find "$1" -maxdepth 1 -name 'serve.*.log' -mtime +1 -delete && : >"$log" || return
    env -i HOME="$1" PATH=/usr/bin:/bin OLLAMA_MODELS="$1/store" OLLAMA_HOST=127.0.0.1:0 \
        OLLAMA_NO_CLOUD=1 OLLAMA_NOPRUNE=1 "$_ci_cache/ollama/bin/ollama" serve \
        </dev/null >>"$log" 2>&1 9>&- &
    _ci_ollama_pid=$!
    while ((SECONDS < deadline)) && kill -0 "$_ci_ollama_pid" 2>/dev/null; do
        _ci_ollama_host=$(sed -n 's/.*Listening on \(127\.0\.0\.1:[0-9]*\).*/\1/p' "$log")
        if [[ -n $_ci_ollama_host ]] && curl --fail --silent --noproxy '*' --max-time 5 \
            --output /dev/null "http://$_ci_ollama_host/api/version"; then
            return 0
        fi
        sleep 0.1
    done
    echo "error: the Ollama server did not come up; $log ends:" >&2
    tail -n 20 "$log" >&2
    stop_ollama
    return 1
}

_ci_chat_template() {
    cat <<'TEMPLATE'
{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
TEMPLATE
}

# Ollama grants tool support to a template that mentions .Tools, and looks for calls after the
# tag that follows `if .ToolCalls`. The model was not trained on that form, hence the examples.
_ci_tools_template() {
    cat <<'TEMPLATE'
{{- if or .System .Tools }}<|im_start|>system
{{ .System }}
{{- if .Tools }}
Act by calling one of these tools:
{{- range .Tools }}
{{ .Function.Name }}({{ range $i, $name := .Function.Parameters.Required }}{{ if $i }}, {{ end }}{{ $name }}{{ end }}): {{ .Function.Description }}
{{- end }}
{{- end }}<|im_end|>
{{ end }}
{{- if .Tools }}<|im_start|>user
Read the file notes.md.<|im_end|>
<|im_start|>assistant
<tool_call>{"name": "read_file", "arguments": {"path": "notes.md"}}</tool_call><|im_end|>
<|im_start|>user
Write the word blue to the file colour.txt.<|im_end|>
<|im_start|>assistant
<tool_call>{"name": "write_file", "arguments": {"path": "colour.txt", "content": "blue"}}</tool_call><|im_end|>
<|im_start|>user
Create pet.txt containing the word cat.<|im_end|>
<|im_start|>assistant
<tool_call>{"name": "write_file", "arguments": {"path": "pet.txt", "content": "cat"}}</tool_call><|im_end|>
{{ end }}
{{- range .Messages }}
{{- if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ else if eq .Role "tool" }}<|im_start|>user
<tool_response>{{ .Content }}</tool_response><|im_end|>
{{ else if eq .Role "assistant" }}<|im_start|>assistant
{{ .Content }}
{{- if .ToolCalls }}<tool_call>
{{- range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{- end }}</tool_call>
{{- end }}<|im_end|>
{{ end }}
{{- end }}<|im_start|>assistant
TEMPLATE
}
