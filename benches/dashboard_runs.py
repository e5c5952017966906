"""The runs that the dashboard is measured with."""

import shutil
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from replays import replies
from rig import Json, Rig
from scripted import Run, call, play, python_source

PROJECTS = 10
STEPS_OF_A_LISTED_RUN = 5
# Real source gives output of a real length, and every machine that runs this has it.
MODULES = ["argparse", "calendar", "configparser", "difflib", "ftplib", "pprint", "shutil"]


def store_of_many(rig: Rig, binary: Path, count: int) -> Path:
    """A store of this many short runs, spread over several projects."""
    store = rig.folder()
    projects = [rig.folder() for _ in range(PROJECTS)]
    for number in range(count):
        script = replies(STEPS_OF_A_LISTED_RUN, diff_lines=20)
        play(rig, binary, script, workdir=projects[number % PROJECTS], store=store)
    return store


def realistic_run(rig: Rig, binary: Path, steps: int) -> Run:
    workdir = rig.folder()
    for module in MODULES:
        shutil.copy(Path(sysconfig.get_path("stdlib")) / f"{module}.py", workdir)
    return play(rig, binary, realistic_replies(steps), "--autonomous", workdir=workdir)


def realistic_replies(steps: int) -> Iterator[Json]:
    """Reads, searches, writes and runs a command in turn. The model's last word is a step too."""
    for step in range(steps - 1):
        path = f"{MODULES[step % len(MODULES)]}.py"
        match step % 4:
            case 0:
                yield call("read_file", path=path)
            case 1:
                yield call("search", pattern="def ", path=path)
            case 2:
                yield call("write_file", path=f"new_{step}.py", content=python_source(60, step))
            case _:
                yield call("shell", command=f"tail -n +{step} {path} | head -n 100")


def slow_replies(marks: list[str]) -> list[Json]:
    """A command for each mark, with a rest after which the page has long been painted."""
    # Rests of one length could fall in step with the server's looks at the journal.
    rests_ms = (400 + 13 * number for number in range(len(marks)))
    return [
        call("shell", command=f"echo {mark}; sleep {rest_ms / 1000}")
        for mark, rest_ms in zip(marks, rests_ms, strict=True)
    ]
