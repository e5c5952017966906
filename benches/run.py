#!/usr/bin/env python3
"""Measure spinloop-tui beside its peers, and print a Markdown table. Linux only.

The peers' harness is read from $SPINLOOP_CORPUS/bench (default ../shared/bench). A missed
target is a result; the exit status is 1 only when something could not be measured.
"""

import argparse
import fcntl
import json
import os
import platform
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import checkpoints
import idle
import overhead
import scale
import traces
from figures import Row, table
from rig import Broken, Rig, say

CHECKOUT = Path(__file__).resolve().parents[1]
# Each benchmark, with the peers that it needs.
BENCHMARKS: dict[str, tuple[Callable[[Rig], Iterator[Row]], list[str]]] = {
    "overhead": (overhead.measure, list(overhead.PEERS)),
    "checkpoints": (checkpoints.measure, []),
    "traces": (traces.measure, ["mini"]),
    "growth": (scale.growth, []),
    "diff": (scale.diff, []),
    "idle": (idle.measure, []),
}


def options() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spinloop-bench"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, metavar="PATH", help="measure this in place of a new release build")
    parser.add_argument(
        "--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS), metavar="NAME", help="any of %(choices)s"
    )
    parser.add_argument("--repeat", type=int, default=3, metavar="N", help="samples behind each median (default 3)")
    parser.add_argument(
        "--cache", type=Path, default=cache, metavar="DIR", help="for peers and repositories (default %(default)s)"
    )
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    args.harness = Path(os.environ.get("SPINLOOP_CORPUS") or CHECKOUT.parent / "shared").resolve() / "bench"
    if args.repeat < 1:
        parser.error("--repeat has to be at least 1")
    if args.binary and not (args.binary.is_file() and os.access(args.binary, os.X_OK)):
        parser.error(f"{args.binary} is not a program")
    if {"overhead", "traces", "idle"} & set(args.only) and not (args.harness / "bench.py").exists():
        parser.error(f"there is no harness in {args.harness}; set SPINLOOP_CORPUS to the folder that holds bench/")
    return args


def build() -> Path:
    command = ["cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, cwd=CHECKOUT, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    programs = (Path(json.loads(message).get("executable") or "") for message in messages)
    return next(program for program in programs if program.name == "spinloop-tui")


def isolate(binary: Path) -> None:
    """Start again in a network namespace of our own. Returns only where that is not allowed."""
    for unshare in (["unshare", "-n"], ["unshare", "-rn"]):
        if (
            shutil.which("unshare")
            and not subprocess.run([*unshare, "true"], capture_output=True, check=False).returncode
        ):
            os.execvp("unshare", [*unshare, sys.executable, *sys.argv, "--binary", str(binary), "--isolated"])
    say("note: `unshare -n` does not work here, so the network stays reachable")


def raise_loopback() -> None:
    set_interface_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_interface_flags, struct.pack("16sH22x", b"lo", up))


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    chip = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    git = subprocess.run(["git", "--version"], capture_output=True, text=True, check=True).stdout.split()[2]
    software = f"Linux {platform.release().split('-')[0]}, Python {platform.python_version()}, git {git}"
    return f"{len(os.sched_getaffinity(0))} cores of {chip}, {memory:.0f} GiB, {software}"


def main() -> int:
    args = options()
    binary, cache = (args.binary or build()).resolve(), args.cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    if args.isolated:
        raise_loopback()
    else:
        for peer in sorted({peer for name in args.only for peer in BENCHMARKS[name][1]}):
            overhead.install(args.harness, cache, peer)
        isolate(binary)

    rows: list[Row] = []
    status, start = 0, time.monotonic()
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=cache) as scratch:
        # A copy, so that a build in the meantime cannot change what is measured.
        rig = Rig(Path(shutil.copy(binary, scratch)), args.harness, cache, Path(scratch), args.repeat)
        for name in args.only:
            say(f"{name}, at {time.monotonic() - start:.0f} s, with a load of {os.getloadavg()[0]:.1f}")
            try:
                rows.extend(BENCHMARKS[name][0](rig))
            except Broken as error:
                say(f"error: {name} could not be measured: {error}")
                status = 1
    print(table(rows))
    print(f"\nProcessor time is in brackets. Medians of {args.repeat}, in {time.monotonic() - start:.0f} s.")
    print(f"{hardware()}.")
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (subprocess.CalledProcessError, FileNotFoundError) as failure:
        sys.exit(f"error: {failure}")
