"""Working copies beside git's and `cp -a`, and the memory of a race beside one branch."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from figures import Figure, Figures, take_turns
from processes import peak_memory_mib, timed
from repository import CHANGED, FILES_IN_A_FOLDER, LINES_IN_A_FILE, Repository
from rig import Broken, Json, Rig
from scripted import NOT_DONE, call, python_source
from targets import Row, beats, compared, within

FILES = 10_000
DEPENDENCIES = "node_modules"
BRANCHES = 8
STEPS = 50

RACE_COPY = f"A race's copy of {FILES:,} files, and as many of dependencies"
WORKTREE = "The same by `--worktree`"
BY_HAND = "git worktree add, cp -a"
MEMORY = "Peak memory of {} branches there"


def side_by_side(rig: Rig, binaries: Sequence[Path]) -> list[Figures]:
    project = project_with_dependencies(rig)
    return take_turns([partial(sample_ours, rig, it, project) for it in binaries], rig.repeat)


def against_targets(rig: Rig, binary: Path) -> Iterator[Row]:
    project = project_with_dependencies(rig)
    samplers = [partial(sample_ours, rig, binary, project), partial(sample_git, rig, project)]
    ours, git = take_turns(samplers, rig.repeat)

    yield beats(RACE_COPY, ours[RACE_COPY], BY_HAND, git[BY_HAND], 1)
    yield compared(WORKTREE, ours[WORKTREE], BY_HAND, git[BY_HAND])
    work = MEMORY.format(BRANCHES)
    yield within(work, ours[work], "one branch", ours[MEMORY.format(1)], 3)


def project_with_dependencies(rig: Rig) -> Repository:
    original = Repository.cached(rig, FILES)
    project = Repository(rig.folder(), FILES, original.env)
    project.git("clone", "-q", str(original.root), ".")
    (project.root / ".git/info/exclude").write_text(DEPENDENCIES)
    for number in range(FILES):
        package = project.root / DEPENDENCIES / f"package{number // FILES_IN_A_FOLDER}"
        package.mkdir(parents=True, exist_ok=True)
        (package / f"file{number}.js").write_text(python_source(LINES_IN_A_FILE, number))
    return project


def sample_git(rig: Rig, project: Repository) -> Figures:
    copy = rig.folder() / "copy"
    script = f'git worktree add -q --detach "$0" && cp -a {DEPENDENCIES} "$0"'
    os.sync()
    took = timed(["sh", "-c", script, copy], project.root, project.env).took
    return {BY_HAND: Figure(took.value)}


def sample_ours(rig: Rig, binary: Path, project: Repository) -> Figures:
    return {
        RACE_COPY: time_to_a_copy(rig, project, [binary, "race"]),
        WORKTREE: time_to_a_copy(rig, project, [binary, "run", "--worktree"]),
        MEMORY.format(1): memory_of(rig, binary, project, 1),
        MEMORY.format(BRANCHES): memory_of(rig, binary, project, BRANCHES),
    }


def time_to_a_copy(rig: Rig, project: Repository, command: list[str | Path]) -> Figure:
    """From the program's start to the first event of a run, which comes once its copy is whole."""
    store = rig.folder()
    os.sync()
    began_ms = time.time() * 1000
    run = [*command, *options(rig, []), "--max-steps=1"]
    timed(run, project.root, rig.env(store), status=NOT_DONE)

    with next(store.glob("runs/*/events.jsonl")).open() as journal:
        _header, started, *_ = map(json.loads, journal)
    copy = Path(started["data"]["spec"]["workdir"])
    copied = len([*copy.glob("part*/*/*"), *copy.glob(f"{DEPENDENCIES}/*/*")])
    if copied != 2 * FILES:
        raise Broken(f"the copy has {copied} of {2 * FILES} files")
    return Figure(started["at"] - began_ms)


def memory_of(rig: Rig, binary: Path, project: Repository, branches: int) -> Figure:
    """Each branch takes its steps and then waits in a command, so that all are live at once."""
    store, arrivals = rig.folder(), rig.folder()
    replies = [
        call("write_file", path=CHANGED, content=python_source(LINES_IN_A_FILE, version))
        for version in range(FILES, FILES + STEPS)
    ]
    replies.append(call("shell", command=f"touch {arrivals}/$$; sleep 999"))
    terms = [f"--attempts={branches}", "--max-steps=99"]
    command = [str(binary), "race", *options(rig, replies), *terms]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=project.root, env=rig.env(store), stdout=quiet, stderr=quiet
    ) as race:
        while len(list(arrivals.iterdir())) < branches:
            if race.poll() is not None:
                raise Broken(f"the race ended early, with {race.returncode}")
            time.sleep(0.05)
        peak = peak_memory_mib(race.pid)
        race.terminate()
    shutil.rmtree(store)
    return Figure(peak, "MiB")


def options(rig: Rig, replies: Sequence[Json]) -> list[str]:
    script = rig.folder() / "script.json"
    script.write_text(json.dumps(replies))
    unguarded = ["--autonomous", "--sandbox=off", "--stall-patience=0", "--ratchet=off"]
    return ["Measure.", f"--model=script:{script}", "--verify=false", "--json", *unguarded]
