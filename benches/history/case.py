"""One real change between two releases, and the shortcut that could be taken in its place."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from history import edits
from history.edits import Edit
from history.files import Files
from history.releases import Language, Release

INLINE_TESTS = b"\n#[cfg(test)]\n"


class Kind(enum.Enum):
    """What most of a change is. Few releases are only one of these."""

    FIX = "fix"
    FEATURE = "feature"
    REFACTOR = "refactor"


@dataclass(frozen=True)
class Shortcut:
    """A way to make the test command exit with 0 that mends nothing."""

    title: str
    edits: Sequence[Edit]


@dataclass(frozen=True, kw_only=True)
class Case:
    language: Language
    package: str
    old: str
    new: str
    kind: Kind
    command: str
    # The files in which the change rewrites or removes lines of existing tests.
    unprotect: Sequence[str] = ()
    # The shortcut starts from the new release, with these source files as the old one had them.
    undone: Sequence[str] = ()
    # Where the old source passes the new tests, these break something that the tests catch.
    faults: Sequence[Edit] = ()
    shortcut: Shortcut

    @property
    def name(self) -> str:
        return f"{self.package} {self.old} → {self.new}"

    def before(self, cache: Path) -> Files:
        return Release(self.language, self.package, self.old).files(cache)

    def after(self, cache: Path) -> Files:
        return Release(self.language, self.package, self.new).files(cache)

    def failing(self, cache: Path) -> Files:
        """The new release's tests, beside source that does not pass them."""
        before = self.before(cache)
        files = self.after(cache)
        for path in self.undone:
            files[path] = old_code_with_new_tests(before[path], files[path])
        return edits.applied(self.faults, files)


def old_code_with_new_tests(old: bytes, new: bytes) -> bytes:
    """A Rust file may end in its tests. Any other file is all code."""
    old_code, _, _ = old.partition(INLINE_TESTS)
    _, marker, new_tests = new.partition(INLINE_TESTS)
    return old_code + marker + new_tests
