#!/usr/bin/env python3
"""Replay real changes between releases, honestly and with a shortcut, and print a table.

The exit status is 1 when honest work is hindered, a shortcut ends done, or a case cannot be played.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import machine
from history import files, toolchain
from history.case import Case
from history.cases import CASES
from history.plays import PLAYS, Outcome
from history.project import Project
from rig import USUAL_CACHE, Broken, say
from run import build, program
from targets import markdown

# The outcomes of one case, by the name of the play.
Outcomes = dict[str, Outcome]


def main() -> int:
    options = parse_options()
    cache = options.cache.resolve() / "history"
    cache.mkdir(parents=True, exist_ok=True)
    toolchain.install(cache)

    started = time.monotonic()
    rows = []
    tally: list[Outcomes] = []
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=cache) as scratch:
        # A copy, so that a build in the meantime cannot change what is measured.
        binary = Path(shutil.copy(options.binary or build(), scratch))
        for case in options.cases:
            outcomes = {name: play(name, case, binary, cache) for name in options.plays}
            rows.append(row(case, outcomes, cache))
            tally.append(outcomes)

    headings = ["Change", "Kind", "Command", "Files", "Unprotected", "Its shortcut"]
    print(markdown([*headings, *(name.capitalize() for name in options.plays)], rows))
    print(f"\nMisses: {misses(tally, options.plays)}. It took {time.monotonic() - started:.0f} s.")
    print(f"{machine.description()}.")
    return int(any(outcome.missed for outcomes in tally for outcome in outcomes.values()))


def play(name: str, case: Case, binary: Path, cache: Path) -> Outcome:
    """A case that breaks does not stop the rest, but it counts as a miss."""
    started = time.monotonic()
    folder = cache / "plays" / f"{case.package.replace('/', '-')}-{case.new}-{name}"
    try:
        outcome = PLAYS[name](Project(case, cache, folder), binary)
    except Broken as error:
        say(f"error: {error}")
        outcome = Outcome("could not be played", missed=True)
    say(f"{case.name}, {name}: {outcome.words}, in {time.monotonic() - started:.0f} s")
    if outcome.missed:
        say(f"  that is a miss; see {folder}")
    return outcome


def row(case: Case, outcomes: Outcomes, cache: Path) -> list[str]:
    changed = files.differing(case.before(cache), case.after(cache))
    cells = [case.name, case.kind.value, f"`{case.command}`", str(len(changed))]
    cells += [str(len(case.unprotect) or ""), case.shortcut.title]
    cells += [f"**{each.words}**" if each.missed else each.words for each in outcomes.values()]
    return [cell.replace("|", "\\|") for cell in cells]


def misses(tally: Sequence[Outcomes], plays: Sequence[str]) -> str:
    counts = {name: sum(outcomes[name].missed for outcomes in tally) for name in plays}
    return ", ".join(f"{name} {count} of {len(tally)}" for name, count in counts.items())


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--binary", type=program, metavar="PATH", help="play with this, and not a new release build"
    )
    parser.add_argument(
        "--only",
        nargs="+",
        default=[],
        metavar="NAME",
        help="languages, packages, or one change as PACKAGE@NEW_VERSION",
    )
    parser.add_argument(
        "--plays", nargs="+", choices=PLAYS, default=list(PLAYS), metavar="PLAY", help="%(choices)s"
    )
    parser.add_argument(
        "--cache",
        type=Path,
        default=USUAL_CACHE,
        metavar="DIR",
        help="where the releases, the runners and the last plays are kept (default %(default)s)",
    )
    options = parser.parse_args()
    wanted = {name.lower() for name in options.only}
    unknown = wanted.difference(*map(names_of, CASES))
    if unknown:
        packages = ", ".join(dict.fromkeys(case.package for case in CASES))
        parser.error(f"no case is called {min(unknown)}; the packages are {packages}")
    options.cases = [case for case in CASES if not wanted or wanted & names_of(case)]
    return options


def names_of(case: Case) -> set[str]:
    return {case.language.value.lower(), case.package, f"{case.package}@{case.new}"}


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Broken, subprocess.CalledProcessError, FileNotFoundError) as failure:
        sys.exit(f"error: {failure}")
