# shellcheck shell=bash
# A private Docker engine, a private Podman and a registry, with images made of this machine's own
# files. They live in a network namespace of their own, so the engine's bridge leads nowhere else,
# and their fixed addresses are free.

# shellcheck source=.ci/services/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"

_ci_engines=
_ci_docker_pid=
_ci_registry_pid=

# Fails unless this machine can run an engine of its own, which takes root.
prepare_engines() {
    [[ $EUID == 0 ]] || return
    unshare --net true || return
    local packages=(docker.io podman runc docker-registry busybox-static iproute2 bubblewrap)
    if dpkg-query --status "${packages[@]}" &>/dev/null; then
        return 0
    fi
    apt-get update -qq || return
    DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${packages[@]}" >/dev/null
}

start_engines() {
    stop_engines
    install_tools || return
    # It is short, because a socket's path must be, and open, because one test is not root.
    _ci_engines=$(mktemp -d /tmp/engines.XXXXXX) || return
    chmod 755 "$_ci_engines" || return
    export SPINLOOP_TEST_ENGINES=$_ci_engines

    _ci_start_docker || return
    _ci_configure_podman || return
    _ci_make_images || return
    _ci_start_registry
}

# with_engines COMMAND...
# Runs it in the engines' network, where a container can reach what it opens.
with_engines() {
    nsenter --net="/proc/$_ci_docker_pid/ns/net" "$@"
}

stop_engines() {
    unset SPINLOOP_TEST_ENGINES
    local pid
    for pid in $_ci_registry_pid $_ci_docker_pid; do
        kill "$pid" 2>/dev/null || true
        wait "$pid" 2>/dev/null || true
    done
    if [[ -n $_ci_engines ]]; then
        # Each engine leaves mounts behind in its folder.
        findmnt --raw --noheadings --output TARGET | grep "^$_ci_engines/" | sort --reverse |
            xargs --no-run-if-empty umount || true
        rm -rf "$_ci_engines"
    fi
    _ci_engines='' _ci_docker_pid='' _ci_registry_pid=''
}

_ci_start_docker() {
    local folder=$_ci_engines/docker
    mkdir -p "$folder/bin" || return
    echo "{\"deprecated-key-path\": \"$folder/key.json\"}" >"$folder/config.json" || return
    unshare --net /usr/sbin/dockerd --config-file "$folder/config.json" \
        --host "unix://$folder/socket" --data-root "$folder/data" --exec-root "$folder/run" \
        --pidfile "$folder/pid" --bip 192.0.2.1/24 --dns 192.0.2.1 --iptables=false \
        --ip6tables=false --ip-forward=false --ip-masq=false --userland-proxy=false \
        </dev/null >"$folder/log" 2>&1 &
    _ci_docker_pid=$!

    _ci_write_client "$folder/bin/docker" "DOCKER_HOST=unix://$folder/socket" /usr/bin/docker
    _ci_await "$folder/log" "$folder/bin/docker" version || return
    chmod 666 "$folder/socket" || return
    with_engines ip link set lo up
}

_ci_configure_podman() {
    local folder=$_ci_engines/podman
    mkdir -p "$folder/bin" || return
    # Debian's crun refuses a machine that has both versions of control groups.
    _ci_write_client "$folder/bin/podman" /usr/bin/podman --runtime runc \
        --root "$folder/data" --runroot "$folder/run" --tmpdir "$folder/tmp" \
        --network-config-dir "$folder/networks" --cgroup-manager cgroupfs --events-backend none
}

# _ci_write_client FILE COMMAND...
# A test that has this on its PATH can reach our engine, and no other.
_ci_write_client() {
    local client=$1
    shift
    printf '#!/bin/sh\nexec /usr/bin/env %s "$@"\n' "${*@Q}" >"$client" && chmod +x "$client"
}

# The engine has `busybox`, `python` with bash, git and pytest, `agents`, and `no-shell`.
_ci_make_images() {
    local docker=$_ci_engines/docker/bin/docker root=$_ci_engines/root applet
    mkdir -p "$root/bin" "$root/etc" "$root/usr/bin" || return
    tar -C "$root" -c etc | "$docker" import - no-shell >/dev/null || return

    cp /bin/busybox "$root/bin" || return
    for applet in $(/bin/busybox --list | grep -vx busybox); do
        ln -s busybox "$root/bin/$applet" || return
    done
    ln -s /bin/busybox "$root/usr/bin/env" || return
    tar -C "$root" -c . | "$docker" import - busybox >/dev/null || return
    tar -C "$root" -c . | "$_ci_engines/podman/bin/podman" import --quiet - busybox >/dev/null ||
        return

    # Most images have dash as their `sh`.
    rm "$root/bin/sh" && cp /bin/dash "$root/bin/sh" || return
    ldd /bin/bash /usr/bin/git | grep -o '[[:space:]]/[^ ]*' | sort --unique |
        xargs cp --dereference --parents --update --target-directory "$root" /bin/bash \
            /usr/bin/git /lib/*-linux-gnu/lib{m,dl,rt,util,pthread,stdc++,gcc_s}.so.? || return
    # Copilot wants some, even for a server without TLS.
    cp --parents /etc/ssl/certs/ca-certificates.crt "$root" || return
    _ci_import_with python runtimes python || return
    _ci_import_with agents runtimes agents
}

# _ci_import_with IMAGE PARTS...
# Makes an image of the files gathered so far and these parts of the cache, each in its own place.
_ci_import_with() {
    local image=$1
    shift
    local parts=(bin "$@")
    tar -c -C "$_ci_engines/root" . -C / "${parts[@]/#/${_ci_cache#/}/}" |
        "$_ci_engines/docker/bin/docker" import \
            --change "ENV PATH=$_ci_cache/bin:/usr/bin:/bin" - "$image" >/dev/null
}

# The registry has one image, which the engine has not: 127.0.0.1:5000/remote.
_ci_start_registry() {
    local folder=$_ci_engines/registry docker=$_ci_engines/docker/bin/docker
    local image=127.0.0.1:5000/remote
    mkdir -p "$folder" || return
    cat >"$folder/config.yml" <<YAML || return
version: 0.1
storage: {filesystem: {rootdirectory: $folder/data}}
http: {addr: "127.0.0.1:5000"}
YAML
    nsenter --net="/proc/$_ci_docker_pid/ns/net" docker-registry serve "$folder/config.yml" \
        </dev/null >"$folder/log" 2>&1 &
    _ci_registry_pid=$!

    tar -C "$_ci_engines/root" -c . | "$docker" import - "$image" >/dev/null || return
    _ci_await "$folder/log" "$docker" push "$image" || return
    "$docker" rmi "$image" >/dev/null
}

# _ci_await LOG COMMAND...
# Repeats the command until it succeeds, which shows that a server has come up.
_ci_await() {
    local log=$1 deadline=$((SECONDS + 60))
    shift
    until "$@" &>/dev/null; do
        if ((SECONDS > deadline)); then
            echo "error: \`$*\` keeps failing; $log ends:" >&2
            tail -n 20 "$log" >&2
            return 1
        fi
        sleep 0.1
    done
}
