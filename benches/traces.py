"""Opening a long trace, beside mini-swe-agent's viewer."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import client
import terminal
from figures import Figures, take_turns
from peers import MINI
from processes import Command, timed
from rig import Rig
from targets import Row, beats

STEPS = 10_000

THEIR_FORMAT = "mini-swe-agent's format"
OUR_FORMAT = "our format"
OPENING = f"Opening {STEPS:,} steps in {{}}"
MEMORY = "Its peak memory in {}"


def side_by_side(rig: Rig, binaries: Sequence[Path]) -> list[Figures]:
    trajectory = long_trajectory(rig)
    samplers = [
        partial(sample_ours, rig, binary, traces_for(rig, binary, trajectory))
        for binary in binaries
    ]
    return take_turns(samplers, rig.repeat)


def against_targets(rig: Rig, binary: Path) -> Iterator[Row]:
    trajectory = long_trajectory(rig)
    traces = traces_for(rig, binary, trajectory)
    samplers = [partial(sample_ours, rig, binary, traces), partial(sample_mini, rig, trajectory)]
    ours, theirs = take_turns(samplers, rig.repeat)
    their_time = theirs[OPENING.format(THEIR_FORMAT)]
    their_memory = theirs[MEMORY.format(THEIR_FORMAT)]
    for form, trace in traces.items():
        work = OPENING.format(form)
        megabytes = trace.stat().st_size / 1e6
        yield beats(f"{work}, {megabytes:.0f} MB", ours[work], MINI.package, their_time, 10)
        yield beats("Its peak memory", ours[MEMORY.format(form)], MINI.package, their_memory, 3)


def long_trajectory(rig: Rig) -> Path:
    """Has mini-swe-agent record one step with a 2 KB result, and repeats that step in its file."""
    path = rig.folder() / "long.traj.json"
    client.drive(rig, ["env", f"MINI_TRAJECTORY={path}", *MINI.loop(rig.cache)], steps=1)
    document = json.loads(path.read_text())
    system, task, reply, result, *ending = document["messages"]
    step = json.dumps([reply, result])
    messages = [system, task]
    # The ending is the last step.
    for number in range(STEPS - 1):
        messages += json.loads(step.replace('"call_1"', f'"copy_{number}"'))
    document["messages"] = messages + ending
    path.write_text(json.dumps(document, indent=2))
    return path


def traces_for(rig: Rig, binary: Path, trajectory: Path) -> dict[str, Path]:
    """The trajectory and this binary's export of it, by the name of their format."""
    exported = rig.folder() / "long.trace.json"
    exported.write_bytes(timed([binary, "export", trajectory], rig.folder(), rig.env()).output)
    return {THEIR_FORMAT: trajectory, OUR_FORMAT: exported}


def sample_ours(rig: Rig, binary: Path, traces: dict[str, Path]) -> Figures:
    figures: Figures = {}
    for form, trace in traces.items():
        figures |= sample_viewer(rig, [binary, "replay", trace], form, count=str(STEPS))
    return figures


def sample_mini(rig: Rig, trajectory: Path) -> Figures:
    inspector = "minisweagent.run.utilities.inspector"
    command: Command = [MINI.python(rig.cache), "-m", inspector, trajectory]
    # It counts the task as a step.
    return sample_viewer(rig, command, THEIR_FORMAT, count=f"/{STEPS + 1}")


def sample_viewer(rig: Rig, command: Command, form: str, count: str) -> Figures:
    """No viewer can show its count of the steps before it has read the whole file."""
    with terminal.opened(command, rig.folder(), rig.env()) as viewer:
        took = viewer.await_opening(count)
        return {OPENING.format(form): took, MEMORY.format(form): viewer.peak_memory()}
