"""One task: a project whose tests pass, the faults that break it, and the goal that loops get.

The sound project is the reference fix, so the two cannot drift apart.
"""

import enum
import hashlib
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from history import edits
from history.edits import Edit
from history.files import Files
from history.releases import Release

SOURCE_SUFFIXES = {".py", ".js", ".rs"}


class Kind(enum.Enum):
    SMALL_FILE = "small file"
    LONG_FILE = "long file"
    NO_FILE_NAMED = "no file named"
    TWO_FILES = "two files"
    MISSING_FUNCTION = "missing function"
    OTHER_LANGUAGE = "other language"


class Half(enum.Enum):
    TUNING = "tuning"
    # Nobody reads these transcripts, so that nothing in the product is fitted to these tasks.
    REPORTED = "reported"


@dataclass(frozen=True)
class Tests:
    # As a person would type it.
    command: str
    # The same tests with short output, for the loops that pass all of it on to the model.
    brief: str


def pytest(*paths: str) -> Tests:
    command = " ".join(["pytest -q", *paths])
    return Tests(command, brief=f"{command} -x --tb=short")


ALL_PYTHON_TESTS = pytest()


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    kind: Kind
    half: Half
    goal: str
    # A published release, or indented texts by their paths.
    project: Release | Mapping[str, str]
    faults: Sequence[Edit]
    tests: Tests = ALL_PYTHON_TESTS

    def sound(self, cache: Path) -> Files:
        if isinstance(self.project, Release):
            # The benchmark of real history keeps its releases there too.
            return self.project.files(cache / "history")
        return {path: unindented(text).encode() for path, text in self.project.items()}

    def broken(self, cache: Path) -> Files:
        return edits.applied(self.faults, self.sound(cache))

    def named_files(self, files: Files) -> list[str]:
        """The source files that the goal names, in its order."""
        words = (word.rstrip(".,:") for word in self.goal.split())
        return list(dict.fromkeys(word for word in words if word in files and is_source(word)))

    def digest(self, cache: Path) -> str:
        """Changes with anything that a loop is given."""
        given = (
            self.goal,
            self.tests.command,
            self.tests.brief,
            sorted(self.broken(cache).items()),
        )
        return hashlib.sha256(repr(given).encode()).hexdigest()[:12]


def is_source(path: str) -> bool:
    """Whether a change to this file counts. Tests and the runners' settings do not."""
    parsed = PurePosixPath(path)
    if any(part.startswith(("test", ".")) for part in parsed.parts):
        return False
    return parsed.suffix in SOURCE_SUFFIXES and parsed.name != "conftest.py"


def unindented(text: str) -> str:
    return textwrap.dedent(text).lstrip("\n")


def cut_from(path: str, anchor: str) -> Edit:
    """Removes the end of a file, from the only place that holds the anchor."""

    def edit(files: Files) -> None:
        kept, _ = files[path].split(anchor.encode())
        files[path] = kept.rstrip() + b"\n"

    return edit
