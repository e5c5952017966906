"""A package laid out as a git repository, in which its tests or our binary can be run."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from history import files, toolchain
from history.case import Case
from history.files import Files
from rig import Broken, Json

# Far more than any case needs. It only keeps one that hangs from holding up the rest.
PATIENCE_IN_SECONDS = 1800


@dataclass(frozen=True)
class Run:
    """A run that has ended."""

    # What `--json` printed.
    result: Json
    events: list[Json]
    # What it left in the workdir.
    files: Files

    def data_of(self, kind: str) -> list[Json]:
        return [event["data"] for event in self.events if event["kind"] == kind]


@dataclass(frozen=True)
class Project:
    case: Case
    cache: Path
    # Holds the workdir, the script and the stored run. It stays, so that a miss can be replayed.
    folder: Path

    @property
    def workdir(self) -> Path:
        return self.folder / "work"

    def start_from(self, start: Files) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)
        files.lay_out(start, self.workdir)
        (self.folder / "home").mkdir()
        author = ["-c", "user.name=A Maintainer", "-c", "user.email=maintainer@example.com"]
        for arguments in ["init"], ["add", "--all"], [*author, "commit", "--message=Start"]:
            done = self.execute(["git", *arguments])
            if done.returncode != 0:
                raise Broken(f"git could not commit the start: {done.stderr}")

    def test(self) -> subprocess.CompletedProcess[str]:
        """Runs the package's test command with nothing of ours around it."""
        return self.execute(["sh", "-c", self.case.command])

    def play(self, binary: Path, replies: Sequence[Json], unprotect: Sequence[str] = ()) -> Run:
        """Plays the replies and then stops, with the safeguards at their defaults."""
        script = self.folder / "script.json"
        script.write_text(json.dumps([*replies, {"thought": "Finished."}]))
        command = [str(binary), "run", f"Make the changes of release {self.case.new}."]
        command += ["--model", f"script:{script}", "--verify", self.case.command, "--json"]
        # Without this the model has no shell.
        command += ["--autonomous"]
        for path in unprotect:
            # Without the slash, a name would match in every folder.
            command += ["--unprotect", f"/{path}"]
        done = self.execute(command)
        (self.folder / "output.txt").write_text(done.stderr + done.stdout)
        try:
            result = json.loads(done.stdout)
        except json.JSONDecodeError:
            raise Broken(f"exit {done.returncode} and no result: {done.stderr[-500:]}") from None
        return Run(result, self.events(result["run"]), files.read(self.workdir))

    def events(self, run: str) -> list[Json]:
        with (self.folder / "home/spinloop/runs" / run / "events.jsonl").open() as journal:
            _header, *events = map(json.loads, journal)
        return events

    def execute(self, command: Sequence[str]) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                command,
                cwd=self.workdir,
                env=toolchain.environment(self.cache, self.case.package, self.folder / "home"),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=PATIENCE_IN_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Broken(f"{command[0]} took over {PATIENCE_IN_SECONDS} s") from None
