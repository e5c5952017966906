#!/usr/bin/env bash
# Serves SmolLM2-1.7B-Instruct at q8_0, as ollama:smollm2-1.7b-q8, on a private loopback Ollama.
#
#   small_model.sh COMMAND...   runs the command with OLLAMA_HOST set, and then stops the server
#   small_model.sh              prints OLLAMA_HOST, and serves until it is interrupted
#
# The first start needs micromamba, downloads 3.4 GB and quantizes it. Where other work competes
# for the cores, THREADS=1 is faster than Ollama's default of one thread for each core.
set -euo pipefail

here=$(realpath "$(dirname "$0")")
SPINLOOP_CI_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/spinloop-bench/small-model
# shellcheck source=.ci/services/ollama.sh
source "$here/../../.ci/services/ollama.sh"

weights=HuggingFaceTB/SmolLM2-1.7B-Instruct
name=smollm2-1.7b-q8
models=$_ci_cache/models

main() {
    _ci_install_runtimes
    _ci_install_once ollama _ci_from_conda 'ollama=0.24.0=cpu*'
    _ci_install_once hub _ci_from_pip huggingface_hub==2.8.0
    _ci_install_once weights _ci_download_weights "$weights"
    _ci_install_once models quantize "$weights" q8_0

    trap stop_ollama EXIT
    _ci_serve "$models"
    name_the_model
    export OLLAMA_HOST=$_ci_ollama_address
    if (($# > 0)); then
        "$@"
    else
        echo "OLLAMA_HOST=$OLLAMA_HOST"
        wait
    fi
}

# quantize FOLDER WEIGHTS LEVEL
# It runs in the subshell of _ci_install_once, so the trap ends the server that it needs.
quantize() {
    mkdir -p "$models" || return
    trap stop_ollama EXIT
    _ci_serve "$models" || return
    echo "FROM $_ci_cache/weights" | create quantized --quantize "$3"
}

# The template is the one that the model was published with: ChatML, its own system message where
# a request has none, and no tools. It holds no examples that could favour one loop.
name_the_model() {
    create "$name" <<MODELFILE
FROM quantized
TEMPLATE """$(<"$_ci_templates/chat.tmpl")
"""
SYSTEM You are a helpful AI assistant named SmolLM, trained by Hugging Face
PARAMETER stop <|im_end|>
${THREADS:+PARAMETER num_thread $THREADS}
MODELFILE
}

# create NAME OPTIONS... <MODELFILE
create() {
    local modelfile=$models/$1.Modelfile log=$models/$1.log
    cat >"$modelfile" || return
    if ! HOME=$models OLLAMA_HOST=$_ci_ollama_address "$_ci_cache/ollama/bin/ollama" \
        create "$@" --file "$modelfile" >"$log" 2>&1; then
        tail -n 5 "$log" >&2
        return 1
    fi
}

main "$@"
