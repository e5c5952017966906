"""What the benchmarks share: the binary, clean folders and environments, and scripted runs."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from figures import Figure

Json = dict[str, Any]
Command = Sequence[str | Path]
GOAL = "Measure."


class Broken(Exception):
    """The work did not happen as planned, so its time would mean nothing."""


@dataclass(frozen=True)
class Run:
    """A scripted run that has ended."""

    id: str
    home: Path
    workdir: Path
    took: Figure

    def events(self) -> list[Json]:
        with (self.home / "runs" / self.id / "events.jsonl").open() as journal:
            return [json.loads(line) for line in journal][1:]

    def disk(self) -> Figure:
        """The blocks that its journal and checkpoints take."""
        return Figure(sum(path.lstat().st_blocks for path in self.home.rglob("*")) / 2048, "MiB")


@dataclass(frozen=True)
class Rig:
    binary: Path
    harness: Path
    cache: Path
    # On the cache's file system, because a first checkpoint hard-links a repository's objects.
    scratch: Path
    repeat: int

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def env(self, home: Path | None = None) -> dict[str, str]:
        """An environment without the caller's keys, settings or stored runs."""
        return {
            "HOME": str(self.folder()),
            "SPINLOOP_HOME": str(home or self.folder()),
            "TMPDIR": str(self.scratch),
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
        }

    def ask_harness(self, script: str, arguments: Command, env: Mapping[str, str]) -> Json:
        output, _ = timed([sys.executable, "-B", self.harness / script, *arguments], self.folder(), env)
        answer: Json = json.loads(output)
        return answer

    def scripted(self, replies: Sequence[Json]) -> list[str | Path]:
        """The command that plays these replies, and then stops."""
        script = self.folder() / "script.json"
        script.write_text(json.dumps([*replies, {"thought": "Finished."}]))
        unbounded = ["--max-steps", "0", "--timeout", "1h", "--stall-patience", "0"]
        return [self.binary, "run", GOAL, "-m", f"script:{script}", *unbounded]

    def play(self, replies: Iterable[Json], *options: str, workdir: Path | None = None) -> Run:
        """Run a script headless with an empty store, and check that each of its calls worked."""
        script, home, workdir = list(replies), self.folder(), workdir or self.folder()
        # Without a gate, a run that goes well ends as "not done".
        output, took = timed([*self.scripted(script), *options, "--json"], workdir, self.env(home), status=1)
        result = json.loads(output)
        said = [observation for step in result["steps"] for observation in step["observations"]]
        errors = [observation for observation in said if observation.startswith("error:")]
        if errors or len(said) != len(script) or result["reason"] != "model_finished":
            raise Broken(f"{len(said)} of {len(script)} calls ran, ending with {result['reason']}: {errors[:1]}")
        return Run(result["run"], home, workdir, took)


def call(tool: str, **arguments: str) -> Json:
    """A scripted reply that calls one tool."""
    return {"thought": f"The next thing to try is {tool}.", "tool_calls": [{"name": tool, "arguments": arguments}]}


def source(lines: int, version: object) -> str:
    """Python text whose first line differs from that of every other version."""
    body = (f"total_{line} = scale(values[{line}], 'metres')\n" for line in range(1, lines))
    return f"VERSION = '{version}'\n{''.join(body)}"


def timed(command: Command, folder: Path, env: Mapping[str, str], status: int = 0) -> tuple[bytes, Figure]:
    """A command's output, with its wall and processor time."""

    def children_cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    # A file, so that the command never waits for this process to read.
    with tempfile.TemporaryFile() as output:
        cpu, start = children_cpu(), time.perf_counter()
        done = subprocess.run(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, check=False
        )
        took = Figure((time.perf_counter() - start) * 1000, cpu=(children_cpu() - cpu) * 1000)
        if done.returncode != status:
            words = " ".join(map(str, command))
            raise Broken(f"`{words}` exited with {done.returncode}: {done.stderr.decode(errors='replace')[-1000:]}")
        output.seek(0)
        return output.read(), took


def say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)
