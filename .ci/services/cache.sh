# shellcheck shell=bash
# The cache of installed programs. Each part has a folder of its own, and is installed again only
# when its pins change. Several runs may share the cache at the same time.

_ci_cache=$(realpath --canonicalize-missing "${SPINLOOP_CI_CACHE:-$HOME/.cache/spinloop-ci}")

# _ci_install_once PART INSTALLER PINS...
# Runs `INSTALLER FOLDER PINS...`, unless it has already finished with these pins.
# The body is a subshell, so the lock on descriptor 9 ends with it.
_ci_install_once() (
    local part=$1 installer=$2
    shift 2
    local folder=$_ci_cache/$part
    local receipt=$folder.done

    mkdir -p "$_ci_cache" || exit
    exec 9>"$folder.lock" || exit
    flock 9 || exit
    if [[ -d $folder && -f $receipt && $(<"$receipt") == "$*" ]]; then
        exit 0
    fi

    echo "installing $part in $folder" >&2
    rm -rf "$folder" "$receipt" || exit
    "$installer" "$folder" "$@" || exit
    # The receipt comes last, so an install that was cut short is done again.
    printf '%s\n' "$*" >"$receipt"
)

# _ci_from_conda FOLDER PACKAGES...
_ci_from_conda() {
    local folder=$1
    shift
    if ! command -v micromamba >/dev/null; then
        echo "error: micromamba is not on PATH, and the test tools are installed with it" >&2
        return 1
    fi
    micromamba create --quiet --yes --root-prefix "$_ci_cache/mamba" --prefix "$folder" \
        --override-channels --channel conda-forge "$@"
}

# Installs the Python and the Node.js that the two installers below run.
_ci_install_runtimes() {
    _ci_install_once runtimes _ci_from_conda python=3.13.16 pip=26.2.1 nodejs=24.16.0
}

# _ci_from_pip FOLDER PACKAGES...
_ci_from_pip() {
    local folder=$1
    shift
    "$_ci_cache/runtimes/bin/python3" -m venv "$folder" || return
    "$folder/bin/python3" -m pip install --quiet --no-cache-dir --disable-pip-version-check "$@"
}

# _ci_from_npm FOLDER PACKAGES...
_ci_from_npm() {
    local folder=$1
    shift
    mkdir -p "$folder/home" || return
    # These two packages put their native program in place with an install script.
    cat >"$folder/package.json" <<'JSON' || return
{"private": true, "allowScripts": {"@anthropic-ai/claude-code": true, "opencode-ai": true}}
JSON
    # npm keeps the caller's settings, but the scripts that it runs get an empty home.
    local settings=${npm_config_userconfig:-${NPM_CONFIG_USERCONFIG:-$HOME/.npmrc}}
    npm_config_userconfig=$settings HOME=$folder/home PATH=$_ci_cache/runtimes/bin:$PATH \
        npm install --prefix "$folder" --save-exact --no-audit --no-fund --loglevel error "$@" ||
        return
    rm -rf "${folder:?}/home"
}
