"""Large git repositories, which are generated once and kept in the cache."""

import os
import shutil
import subprocess
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from figures import Figure
from processes import timed
from rig import Rig, say
from scripted import python_source

LINES_IN_A_FILE = 20
FILES_IN_A_FOLDER = 100
FILES_IN_A_PART = 2000
# The one file that the benchmarks change.
CHANGED = "part0/folder0/file0.py"


@dataclass(frozen=True)
class Repository:
    """Clean and packed like a fresh clone, and full of small files that all differ."""

    root: Path
    files: int
    env: dict[str, str]

    @staticmethod
    def cached(rig: Rig, files: int) -> "Repository":
        env = rig.env() | {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        repository = Repository(rig.cache / f"repository-{files}", files, env)
        ready = repository.root / ".git" / "ready"
        if not ready.exists():
            say(f"  generating {files:,} files")
            repository.generate()
            ready.touch()
        return repository

    def commit_a_change(self) -> Figure:
        """Changes one file and times its commit, which leaves the repository clean."""
        (self.root / CHANGED).write_text(python_source(LINES_IN_A_FILE, uuid.uuid4()))
        commit = ["sh", "-c", "git add -A && git commit -q -m change"]
        return timed(commit, self.root, self.env).took

    def generate(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        self.root.mkdir()
        self.git("init", "-q", "-b", "main")
        self.git("config", "user.name", "Benchmark")
        self.git("config", "user.email", "benchmark@example.invalid")
        # Housekeeping would be charged to git's commits, or run beside our steps.
        self.git("config", "gc.auto", "0")
        self.git("config", "maintenance.auto", "false")
        self.git("fast-import", "--quiet", stdin=self.first_commit())
        self.git("reset", "-q", "--hard")
        # Git reads every file again that is as new as its index, to the second.
        time.sleep(1.1)
        self.git("update-index", "--force-write-index")
        # Otherwise the kernel would write the files out while we measure.
        os.sync()

    def first_commit(self) -> str:
        """All of the files, in the form that `git fast-import` reads."""
        stream = [
            "commit refs/heads/main\n",
            "committer Benchmark <benchmark@example.invalid> 0 +0000\n",
            "data 0\n",
        ]
        for number in range(self.files):
            folder = f"part{number // FILES_IN_A_PART}/folder{number // FILES_IN_A_FOLDER}"
            text = python_source(LINES_IN_A_FILE, number)
            stream.append(f"M 644 inline {folder}/file{number}.py\ndata {len(text)}\n{text}\n")
        return "".join(stream)

    def git(self, *arguments: str, stdin: str = "") -> None:
        command = ["git", *arguments]
        subprocess.run(command, input=stdin.encode(), cwd=self.root, env=self.env, check=True)
