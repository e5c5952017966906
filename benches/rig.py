"""What every benchmark is given: a cache, empty folders and a clean environment."""

import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

USUAL_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spinloop-bench"


class Broken(Exception):
    """The work did not happen as planned, so its time would mean nothing."""


@dataclass(frozen=True)
class Rig:
    # Keeps the peers and the generated repositories from one run to the next.
    cache: Path
    # On the cache's file system, because a first checkpoint hard-links a repository's objects.
    scratch: Path
    # The number of samples behind a median.
    repeat: int

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def env(self, store: Path | None = None) -> dict[str, str]:
        """An environment without the caller's keys, settings or stored runs."""
        return {
            "HOME": str(self.folder()),
            "SPINLOOP_HOME": str(store or self.folder()),
            "TMPDIR": str(self.scratch),
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
        }


def say(words: str) -> None:
    """Progress goes to standard error, so that standard output holds only the table."""
    print(words, file=sys.stderr, flush=True)
