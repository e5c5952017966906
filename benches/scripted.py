"""Runs of our binary whose model is a script, so that all of their time is our own."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from figures import Figure
from processes import Command, timed
from rig import Broken, Json, Rig

# A run without a gate ends as "not done", however well it went.
NOT_DONE = 1
# The unit of `st_blocks` is 512 bytes.
BLOCKS_IN_A_MIB = 2048


@dataclass(frozen=True)
class Run:
    """A scripted run that has ended."""

    binary: Path
    id: str
    store: Path
    workdir: Path
    took: Figure

    def events(self) -> list[Json]:
        with (self.store / "runs" / self.id / "events.jsonl").open() as journal:
            _header, *events = map(json.loads, journal)
        return events

    def disk_space(self) -> Figure:
        """The blocks that its journal and checkpoints take."""
        blocks = sum(path.lstat().st_blocks for path in self.store.rglob("*"))
        return Figure(blocks / BLOCKS_IN_A_MIB, "MiB")


def play(
    rig: Rig,
    binary: Path,
    replies: Iterable[Json],
    *options: str,
    workdir: Path | None = None,
    store: Path | None = None,
) -> Run:
    """Runs a script headless with a store of no runs, and checks that each of its calls worked."""
    script = list(replies)
    store = store or rig.folder()
    workdir = workdir or rig.folder()
    headless = [*command(rig, binary, script), *options, "--json"]
    finished = timed(headless, workdir, rig.env(store), status=NOT_DONE)

    result = json.loads(finished.output)
    observations = [text for step in result["steps"] for text in step["observations"]]
    # The printed result is all that every version has in common, and it marks errors only so.
    errors = [text for text in observations if text.startswith("error:")]
    if errors or len(observations) != len(script) or result["reason"] != "model_finished":
        ran = f"{len(observations)} of {len(script)} calls ran"
        raise Broken(f"{ran}, ending with {result['reason']}: {errors[:1]}")
    return Run(binary, result["run"], store, workdir, finished.took)


def command(rig: Rig, binary: Path, replies: Sequence[Json]) -> Command:
    """The command that plays these replies, and then stops."""
    script = rig.folder() / "script.json"
    script.write_text(json.dumps([*replies, {"thought": "Finished."}]))
    unbounded = ["--max-steps", "0", "--timeout", "1h", "--stall-patience", "0"]
    return [binary, "run", "Measure.", "-m", f"script:{script}", *unbounded]


def call(tool: str, **arguments: str) -> Json:
    """A reply that calls one tool."""
    return {
        "thought": f"The next thing to try is {tool}.",
        "tool_calls": [{"name": tool, "arguments": arguments}],
    }


def python_source(lines: int, version: object) -> str:
    """Text whose first line differs from that of every other version."""
    body = "".join(f"total_{line} = scale(values[{line}], 'metres')\n" for line in range(1, lines))
    return f"VERSION = '{version}'\n{body}"
