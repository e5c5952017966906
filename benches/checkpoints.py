"""Checkpoints in large repositories, beside `git add -A && git commit`.

Our times come from the journal, so they hold nothing of the program's start or end.
"""

import statistics
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from figures import Figure, Figures, median, merged, take_turns
from repository import CHANGED, LINES_IN_A_FILE, Repository
from rig import Broken, Json, Rig
from scripted import Run, call, play, python_source
from targets import Row, beats, within

# By the number of files, how many times faster than a commit a file-tool step has to be.
FILE_TOOL_FACTORS = {10_000: 20, 100_000: 200}
# The journal counts whole milliseconds, so the quicker the work, the more of it a sample needs.
WRITES = 500
COMMANDS = 8
COMMITS = 3

FILE_TOOL_STEP = "A checkpointed file-tool step, {:,} files"
AFTER_COMMAND = "A checkpoint after a command, {:,} files"
AROUND_COMMAND = "All that checkpoints add to a shell step, {:,} files"
FIRST_CHECKPOINT = "The first checkpoint, {:,} files"
COMMIT = "A commit"


def side_by_side(rig: Rig, binaries: Sequence[Path]) -> list[Figures]:
    by_size = []
    for files in FILE_TOOL_FACTORS:
        repository = warm_repository(rig, files)
        samplers = [partial(sample_ours, rig, binary, repository) for binary in binaries]
        by_size.append(take_turns(samplers, rig.repeat))
    return merged(*by_size)


def against_targets(rig: Rig, binary: Path) -> Iterator[Row]:
    for files, factor in FILE_TOOL_FACTORS.items():
        repository = warm_repository(rig, files)
        samplers = [partial(sample_ours, rig, binary, repository), partial(sample_git, repository)]
        ours, git = take_turns(samplers, rig.repeat)

        work = FILE_TOOL_STEP.format(files)
        yield beats(work, ours[work], "git", git[COMMIT], factor)
        work = AFTER_COMMAND.format(files)
        yield beats(work, ours[work], "git", git[COMMIT], 2)
        work = AROUND_COMMAND.format(files)
        yield beats(work, ours[work], "git", git[COMMIT], 3)
        work = FIRST_CHECKPOINT.format(files)
        yield within(work, ours[work], "git", git[COMMIT], 2)


def warm_repository(rig: Rig, files: int) -> Repository:
    repository = Repository.cached(rig, files)
    # This fills the page cache, and takes in whatever an interrupted benchmark left.
    repository.commit_a_change()
    return repository


def sample_git(repository: Repository) -> Figures:
    return {COMMIT: median(repository.commit_a_change() for _ in range(COMMITS))}


def sample_ours(rig: Rig, binary: Path, repository: Repository) -> Figures:
    writes = write_files(rig, binary, repository)
    # A command in an empty folder costs all the same, except for the checkpoint.
    empty = rig.folder()
    (empty / CHANGED).parent.mkdir(parents=True)
    bare = run_commands(rig, binary, empty)
    full = run_commands(rig, binary, repository.root)
    # The next sample has to find the repository clean as well.
    repository.commit_a_change()

    files = repository.files
    return {
        FILE_TOOL_STEP.format(files): Figure(writes.mean_step_ms()),
        AFTER_COMMAND.format(files): Figure(full.mean_call_ms() - bare.mean_call_ms()),
        AROUND_COMMAND.format(files): Figure(full.mean_step_ms() - bare.mean_step_ms()),
        FIRST_CHECKPOINT.format(files): Figure(writes.first_checkpoint_ms()),
    }


@dataclass(frozen=True)
class Journal:
    events: list[Json]

    @staticmethod
    def of(run: Run, expected_changes: int) -> "Journal":
        journal = Journal(run.events())
        changes = len(journal.times("changed"))
        if changes != expected_changes:
            raise Broken(f"{changes} of {expected_changes} changes were checkpointed")
        return journal

    def first(self, kind: str) -> Json:
        return next(event for event in self.events if event["kind"] == kind)

    def times(self, kind: str) -> list[int]:
        return [event["at"] for event in self.events if event["kind"] == kind]

    def first_checkpoint_ms(self) -> int:
        return self.times("baseline")[0] - self.times("started")[0]

    def mean_step_ms(self) -> float:
        # The first step is left out, because it waits for the first checkpoint.
        starts = self.times("step_started")[1:]
        return (starts[-1] - starts[0]) / (len(starts) - 1)

    def mean_call_ms(self) -> float:
        calls = zip(self.times("call_started"), self.times("call_finished"), strict=True)
        return statistics.mean(end - start for start, end in calls)


def write_files(rig: Rig, binary: Path, repository: Repository) -> Journal:
    # These versions lie beyond those of the repository's own files, so each write is a new blob.
    versions = range(repository.files, repository.files + WRITES)
    replies = [
        call("write_file", path=CHANGED, content=python_source(LINES_IN_A_FILE, version))
        for version in versions
    ]
    journal = Journal.of(play(rig, binary, replies, workdir=repository.root), WRITES)
    kept = journal.first("baseline")["data"]["files"]
    if kept != repository.files:
        raise Broken(f"the first checkpoint holds {kept} of {repository.files} files")
    return journal


def run_commands(rig: Rig, binary: Path, workdir: Path) -> Journal:
    replies = [call("shell", command=f"echo {uuid.uuid4()} > {CHANGED}") for _ in range(COMMANDS)]
    return Journal.of(play(rig, binary, replies, "--autonomous", workdir=workdir), COMMANDS)
