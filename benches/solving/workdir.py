"""A task's files in a git repository of their own, with the environment that runs its tests."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from history import files
from history.files import Files
from peers import Peer
from processes import Command
from rig import Broken
from solving.task import is_source

RUNNER = Peer("pytest", "pytest")
# The tests take a second or two, so only an endless loop gets this far.
TEST_SECONDS = 60
GENERATED = ("__pycache__", ".pytest_cache", ".aider*", "target", "Cargo.lock")
# The counts as pytest and Cargo print them, and as Node does.
PASSED = re.compile(r"(\d+) passed|^[#ℹ] pass (\d+)$", re.MULTILINE)


@dataclass(frozen=True)
class TestRun:
    green: bool
    output: str

    @property
    def passed(self) -> int:
        return sum(int(before or after) for before, after in PASSED.findall(self.output))


@dataclass(frozen=True)
class Workdir:
    path: Path
    # Without the caller's keys, settings or stored runs.
    env: Mapping[str, str]

    def test(self, command: str) -> TestRun:
        with tempfile.TemporaryFile() as output:
            with self.running(["sh", "-c", command], {}, output) as process:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(TEST_SECONDS)
                status = process.returncode
            output.seek(0)
            text = output.read(100_000).decode(errors="replace")
        if status is None:
            text += f"\nThe tests did not end within {TEST_SECONDS} seconds."
        return TestRun(status == 0, text)

    @contextlib.contextmanager
    def running(
        self, command: Command, env: Mapping[str, str], output: IO[bytes]
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Starts a command here. Afterwards it is ended, with all that it has left running."""
        process = subprocess.Popen(
            command,
            cwd=self.path,
            env={**self.env, **env},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def source(self) -> Files:
        found = {}
        for path in self.path.rglob("*"):
            name = path.relative_to(self.path).as_posix()
            if is_source(name) and path.is_file():
                found[name] = path.read_bytes()
        return found


@contextlib.contextmanager
def laid_out(content: Files, cache: Path) -> Iterator[Workdir]:
    """Its path can reach the model, so it says nothing about the task."""
    with tempfile.TemporaryDirectory(prefix="work-") as scratch:
        home = Path(scratch, "home")
        home.mkdir()
        workdir = Workdir(Path(scratch, "project"), environment(cache, home))
        ignore_rules = "".join(f"{pattern}\n" for pattern in GENERATED).encode()
        files.lay_out(content | {".gitignore": ignore_rules}, workdir.path)
        git = ["git", "-c", "user.name=Someone", "-c", "user.email=someone@example.com"]
        for arguments in ["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Start"]:
            subprocess.run([*git, *arguments], cwd=workdir.path, env=workdir.env, check=True)
        yield workdir


def environment(cache: Path, home: Path) -> dict[str, str]:
    programs = [RUNNER.python(cache).parent, *map(folder_of, ("node", "cargo", "git"))]
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join([*map(str, programs), os.defpath]),
        "LANG": "C.UTF-8",
        # This stands in for an editable install.
        "PYTHONPATH": os.pathsep.join(["src", "."]),
        # Python would take an edit of the same length in the same second for no edit.
        "PYTHONDONTWRITEBYTECODE": "1",
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        "CARGO_NET_OFFLINE": "true",
    }


def folder_of(program: str) -> Path:
    found = shutil.which(program)
    if not found:
        raise Broken(f"the benchmark needs {program}, which is not on PATH")
    return Path(found).parent
