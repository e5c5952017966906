#!/usr/bin/env python3
"""Measure spinloop-tui beside its peers, or beside another build, and print a table. Linux only.

A missed target or a worse figure is a result. The exit status is 1 only when something could not
be measured.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import against
import checkpoints
import dashboard
import diffs
import growth
import idle
import isolation
import machine
import overhead
import peers
import proxy
import races
import scripts
import targets
import traces
from figures import Figures
from rig import USUAL_CACHE, Broken, Rig, say

CHECKOUT = Path(__file__).resolve().parents[1]
# Two builds differ by far less than we differ from a peer, so it takes more samples to tell.
REPEAT_BESIDE_PEERS = 3
REPEAT_BESIDE_A_BUILD = 5


@dataclass(frozen=True)
class Part:
    """One benchmark, in the two ways that it can be run."""

    against_targets: Callable[[Rig, Path], Iterator[targets.Row]]
    side_by_side: Callable[[Rig, Sequence[Path]], list[Figures]]


PARTS = {
    "overhead": Part(overhead.against_targets, overhead.side_by_side),
    "checkpoints": Part(checkpoints.against_targets, checkpoints.side_by_side),
    "proxy": Part(proxy.against_targets, proxy.side_by_side),
    "races": Part(races.against_targets, races.side_by_side),
    "traces": Part(traces.against_targets, traces.side_by_side),
    "growth": Part(growth.against_targets, growth.side_by_side),
    "diff": Part(diffs.against_targets, diffs.side_by_side),
    "scripts": Part(scripts.against_targets, scripts.side_by_side),
    "idle": Part(idle.against_targets, idle.side_by_side),
    "dashboard": Part(dashboard.against_targets, dashboard.side_by_side),
    "isolation": Part(isolation.against_targets, isolation.side_by_side),
}


def main() -> int:
    options = parse_options()
    binary = options.binary or build()
    cache = options.cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    if options.offline:
        machine.raise_loopback()
    else:
        for peer in peers_needed(options):
            peer.install(cache)
        if "scripts" in options.only:
            scripts.install(cache)
        machine.restart_offline([sys.executable, *sys.argv, "--binary", str(binary), "--offline"])

    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=cache) as scratch:
        rig = Rig(cache, Path(scratch), options.repeat)
        report = Report(rig, binary, options.against)
        status = measure_parts(report, options.only)
    print(report.table())
    seconds = time.monotonic() - started
    print(f"\nProcessor time is in brackets. Medians of {options.repeat}, in {seconds:.0f} s.")
    print(f"{machine.description()}.")
    return status


class Report:
    """Gathers our figures, beside their targets or, if there is one, beside another binary's."""

    def __init__(self, rig: Rig, binary: Path, other: Path | None) -> None:
        self.rig = rig
        # Copies, so that a build in the meantime cannot change what is measured.
        self.binary = Path(shutil.copy(binary, rig.folder()))
        self.other = Path(shutil.copy(other, rig.folder())) if other else None
        self.rows: list[targets.Row] = []
        self.ours: Figures = {}
        self.theirs: Figures = {}

    def measure(self, part: Part) -> None:
        if self.other:
            ours, theirs = part.side_by_side(self.rig, [self.binary, self.other])
            self.ours |= ours
            self.theirs |= theirs
        else:
            self.rows.extend(part.against_targets(self.rig, self.binary))

    def table(self) -> str:
        if self.other:
            return against.table(self.ours, self.theirs)
        return targets.table(self.rows)


def measure_parts(report: Report, names: Sequence[str]) -> int:
    """A part that breaks does not stop the rest, but it sets the exit status."""
    status = 0
    started = time.monotonic()
    for name in names:
        load, _, _ = os.getloadavg()
        say(f"{name}, at {time.monotonic() - started:.0f} s, with a load of {load:.1f}")
        try:
            report.measure(PARTS[name])
        except Broken as error:
            say(f"error: {name} could not be measured: {error}")
            status = 1
    return status


def peers_needed(options: argparse.Namespace) -> Sequence[peers.Peer]:
    if "overhead" in options.only and not options.against:
        return peers.ALL
    # mini-swe-agent writes the trace, even when its viewer is not measured.
    if "traces" in options.only:
        return [peers.MINI]
    return []


def build() -> Path:
    command = ["cargo", "build", "--release", "--locked"]
    command += ["--message-format=json-render-diagnostics"]
    messages = subprocess.check_output(command, cwd=CHECKOUT).splitlines()
    programs = (Path(json.loads(message).get("executable") or "") for message in messages)
    return next(program for program in programs if program.name == "spinloop-tui")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--binary", type=program, metavar="PATH", help="measure this, and not a new release build"
    )
    parser.add_argument(
        "--against", type=program, metavar="PATH", help="compare with this build, not the peers"
    )
    parser.add_argument(
        "--only", nargs="+", choices=PARTS, default=list(PARTS), metavar="PART", help="%(choices)s"
    )
    parser.add_argument(
        "--repeat",
        type=int,
        metavar="N",
        help=f"samples behind each median (default {REPEAT_BESIDE_PEERS}, "
        f"or {REPEAT_BESIDE_A_BUILD} with --against)",
    )
    parser.add_argument(
        "--cache",
        type=Path,
        default=USUAL_CACHE,
        metavar="DIR",
        help="where the peers and the repositories are kept (default %(default)s)",
    )
    # The script gives this to itself when it restarts without a network.
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)

    options = parser.parse_args()
    if options.repeat is None:
        options.repeat = REPEAT_BESIDE_A_BUILD if options.against else REPEAT_BESIDE_PEERS
    if options.repeat < 1:
        parser.error("--repeat has to be at least 1")
    return options


def program(text: str) -> Path:
    path = Path(text).resolve()
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not a program")
    return path


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (subprocess.CalledProcessError, FileNotFoundError) as failure:
        sys.exit(f"error: {failure}")
