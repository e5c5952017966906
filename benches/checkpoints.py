"""Checkpoints in large repositories, beside `git add -A && git commit`."""

import os
import shutil
import statistics
import subprocess
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from figures import Figure, Row, beats, compared, median, within
from rig import Broken, Json, Rig, Run, call, say, source, timed

# The number of files, and how many times faster than a commit a file-tool step has to be.
SIZES = {10_000: 20, 100_000: 200}
WRITES, COMMANDS, COMMITS, LINES = 500, 8, 3, 20
COMMIT = "git add -A && git commit -q -m change"
CHANGED = "part0/folder0/file0.py"


def git_env(rig: Rig) -> dict[str, str]:
    return rig.env() | {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}


def repository(rig: Rig, files: int) -> Path:
    """A cached repository, packed like a fresh clone, with 100 different small files in each folder."""
    root = rig.cache / f"repository-{files}"
    ready = root / ".git" / "ready"
    if ready.exists():
        return root
    say(f"  generating {files:,} files")
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir()

    def git(*arguments: str, stdin: str = "") -> None:
        subprocess.run(["git", *arguments], input=stdin.encode(), cwd=root, env=git_env(rig), check=True)

    git("init", "-q", "-b", "main")
    git("config", "user.name", "Benchmark")
    git("config", "user.email", "benchmark@example.invalid")
    # Housekeeping would be charged to git's commits, or run beside our steps.
    git("config", "gc.auto", "0")
    git("config", "maintenance.auto", "false")
    stream = ["commit refs/heads/main\ncommitter Benchmark <benchmark@example.invalid> 0 +0000\ndata 0\n"]
    for n in range(files):
        text = source(LINES, n)
        stream.append(f"M 644 inline part{n // 2000}/folder{n // 100}/file{n}.py\ndata {len(text)}\n{text}\n")
    git("fast-import", "--quiet", stdin="".join(stream))
    git("reset", "-q", "--hard")
    # Git reads every file again that is as new as its index, to the second.
    time.sleep(1.1)
    git("update-index", "--force-write-index")
    os.sync()
    ready.touch()
    return root


def commit(rig: Rig, root: Path) -> Figure:
    """Change one file and time its commit, which leaves the repository clean."""
    (root / CHANGED).write_text(source(LINES, uuid.uuid4()))
    return timed(["sh", "-c", COMMIT], root, git_env(rig))[1]


def times(events: list[Json], kind: str) -> list[int]:
    return [event["at"] for event in events if event["kind"] == kind]


def checked_events(run: Run, changes: int) -> list[Json]:
    events = run.events()
    if len(times(events, "changed")) != changes:
        raise Broken(f"{len(times(events, 'changed'))} of {changes} changes were checkpointed")
    return events


def per_step(events: list[Json]) -> float:
    """The mean of whole steps, without the first, which waits for the first checkpoint."""
    starts = times(events, "step_started")[1:]
    return (starts[-1] - starts[0]) / (len(starts) - 1)


def write_steps(rig: Rig, root: Path, files: int) -> tuple[Figure, Figure]:
    """The first checkpoint, and a whole step that writes one file."""
    replies = (call("write_file", path=CHANGED, content=source(LINES, n + files)) for n in range(WRITES))
    events = checked_events(rig.play(replies, workdir=root), WRITES)
    baseline = next(event for event in events if event["kind"] == "baseline")
    if baseline["data"]["files"] != files:
        raise Broken(f"the first checkpoint holds {baseline['data']['files']} of {files} files")
    return Figure(baseline["at"] - times(events, "started")[0]), Figure(per_step(events))


def shell_steps(rig: Rig, root: Path) -> tuple[float, float]:
    """Milliseconds in a call whose command changes one file, and in its whole step."""
    replies = (call("shell", command=f"echo {uuid.uuid4()} > {CHANGED}") for _ in range(COMMANDS))
    events = checked_events(rig.play(replies, "--autonomous", workdir=root), COMMANDS)
    calls = zip(times(events, "call_started"), times(events, "call_finished"), strict=True)
    return statistics.mean(end - start for start, end in calls), per_step(events)


def measure(rig: Rig) -> Iterator[Row]:
    empty = rig.folder()
    (empty / CHANGED).parent.mkdir(parents=True)
    for files, factor in SIZES.items():
        root = repository(rig, files)
        commit(rig, root)  # Fills the page cache, and takes in what an interrupted benchmark left.
        samples, commits = [], []
        for _ in range(rig.repeat):
            first, write = write_steps(rig, root, files)
            (bare_call, bare_step), (full_call, full_step) = shell_steps(rig, empty), shell_steps(rig, root)
            samples.append((first, write, Figure(full_call - bare_call), Figure(full_step - bare_step)))
            commits += [commit(rig, root) for _ in range(COMMITS)]
        first, write, after, around = (median(column) for column in zip(*samples, strict=True))
        git, size = median(commits), f"{files:,} files"
        yield beats(f"A checkpointed file-tool step, {size}", write, "git", git, factor)
        yield beats(f"A checkpoint after a command, {size}", after, "git", git, 2)
        yield compared(f"The same with the scan before the command, {size}", around, "git", git)
        yield within(f"The first checkpoint, {size}", first, "git", git, 2)
