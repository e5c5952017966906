"""The machine that the benchmarks run on: cutting it off from the network, and describing it."""

import fcntl
import os
import platform
import shutil
import socket
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path

from rig import say

# From netdevice(7).
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def restart_offline(command: Sequence[str]) -> None:
    """Becomes this command in an empty network namespace. It returns only if that is not allowed.

    A peer that calls home at its start would otherwise be charged for the wait.
    """
    if shutil.which("unshare"):
        # Anyone but root needs a user namespace as well.
        for unshare in ["unshare", "-n"], ["unshare", "-rn"]:
            trial = subprocess.run([*unshare, "true"], capture_output=True, check=False)
            if trial.returncode == 0:
                os.execvp("unshare", [*unshare, *command])
    say("note: `unshare -n` does not work here, so the network stays reachable")


def raise_loopback() -> None:
    """A new network namespace has loopback down, and the `ip` command may not be installed."""
    request = struct.pack("16sH22x", b"lo", IFF_UP)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, request)


def description() -> str:
    cores = len(os.sched_getaffinity(0))
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    linux = platform.release().split("-")[0]
    git = subprocess.check_output(["git", "--version"], text=True).split()[2]
    hardware = f"{cores} cores of {processor()}, {memory_gib:.0f} GiB"
    return f"{hardware}, Linux {linux}, Python {platform.python_version()}, git {git}"


def processor() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.split(":")[1].strip()
    return platform.machine()
