"""Opening a long trace, beside mini-swe-agent's viewer."""

import json
from collections.abc import Iterator
from pathlib import Path

import overhead
import terminal
from figures import Figure, Row, beats, median
from rig import Command, Rig, timed

STEPS = 10_000


def trajectory(rig: Rig) -> Path:
    """Have mini-swe-agent record one step with a 2 KB result, and repeat that step in its file."""
    path = rig.folder() / "long.traj.json"
    overhead.drive_peer(rig, "mini", 1, "--record", path)
    document = json.loads(path.read_text())
    system, task, reply, result, *ending = document["messages"]
    step = json.dumps([reply, result])
    copies = (json.loads(step.replace('"call_1"', f'"copy_{n}"')) for n in range(STEPS - 1))
    document["messages"] = [system, task, *(message for copy in copies for message in copy), *ending]
    path.write_text(json.dumps(document, indent=2))
    return path


def opening(rig: Rig, command: Command, text: str) -> tuple[Figure, Figure]:
    with terminal.opened(command, rig.folder(), rig.env()) as viewer:
        took = viewer.first_frame(text)
        viewer.settle(0.3)
        return took, viewer.peak_memory()


def measure(rig: Rig) -> Iterator[Row]:
    theirs, exported = trajectory(rig), rig.folder() / "long.trace.json"
    exported.write_bytes(timed([rig.binary, "export", theirs], rig.folder(), rig.env())[0])
    inspector: Command = [overhead.python_of(rig.cache, "mini"), "-m", "minisweagent.run.utilities.inspector", theirs]
    # Each text holds the number of steps, so no viewer can show it before it has read the file.
    viewers: list[tuple[Command, str]] = [
        (inspector, f"/{STEPS + 1}"),
        ([rig.binary, "replay", theirs], str(STEPS)),
        ([rig.binary, "replay", exported], str(STEPS)),
    ]
    rounds = [[opening(rig, command, text) for command, text in viewers] for _ in range(rig.repeat)]
    (their_time, their_memory), *ours = (
        (median(took for took, _ in samples), median(memory for _, memory in samples))
        for samples in zip(*rounds, strict=True)
    )
    for path, kind, (took, memory) in zip((theirs, exported), ("mini-swe-agent's", "our"), ours, strict=True):
        work = f"Opening {STEPS:,} steps in {kind} format, {path.stat().st_size / 1e6:.0f} MB"
        yield beats(work, took, "mini-swe-agent", their_time, 10)
        yield beats("Its peak memory", memory, "mini-swe-agent", their_memory, 3)
