"""The loop's own cost beside five Python agent libraries, all against one mock model."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import client
import peers
from client import Request, Session
from figures import Figure, Figures, medians, take_turns
from peers import Peer
from processes import Command
from rig import Broken, Rig, say
from scripted import NOT_DONE
from targets import Row, beats

STEPS = 500
# The number of steps behind the figure of the early steps, and that of the late ones.
WINDOW = 50
# A peer is stopped at this multiple of the fastest one's time. Its steps only get slower and its
# peak only grows, so the figures that it has by then flatter it, and never us.
PATIENCE = 2


@dataclass(frozen=True)
class Target:
    work: str
    # How many times less than the best peer's our figure has to be.
    factor: int
    # The steps that the best peer takes for a further sample.
    steps_to_repeat: int


START = Target("Start to first request", 30, WINDOW)
EARLY = Target(f"Overhead of a step, steps 1–{WINDOW}", 10, WINDOW)
LATE = Target(f"The same, steps {STEPS - WINDOW + 1}–{STEPS}", 20, STEPS)
# Memory hardly varies, so it is not worth a repeat.
MEMORY = Target(f"Peak memory over {STEPS} steps", 3, 0)
TARGETS = (START, EARLY, LATE, MEMORY)


def side_by_side(rig: Rig, binaries: Sequence[Path]) -> list[Figures]:
    return take_turns([partial(sample_ours, rig, binary) for binary in binaries], rig.repeat)


def against_targets(rig: Rig, binary: Path) -> Iterator[Row]:
    """Every peer runs once, and only the best at each target runs again."""
    first = sample_every_peer(rig)
    best = {target: best_peer(first, target) for target in TARGETS}
    steps_to_repeat: dict[Peer, int] = {}
    for target, peer in best.items():
        if target.steps_to_repeat > steps_to_repeat.get(peer, 0):
            steps_to_repeat[peer] = target.steps_to_repeat

    ours = [sample_ours(rig, binary)]
    theirs = {peer: [figures] for peer, figures in first.items()}
    for _ in range(rig.repeat - 1):
        for peer, steps in steps_to_repeat.items():
            theirs[peer].append(figures_of(client.drive(rig, peer.loop(rig.cache), steps)))
        ours.append(sample_ours(rig, binary))

    for target, peer in best.items():
        # A shorter run holds less, so only the first tells the peak over all steps.
        figures = first[peer] if target is MEMORY else medians(theirs[peer])
        work = target.work
        yield beats(work, medians(ours)[work], peer.package, figures[work], target.factor)


def best_peer(figures: dict[Peer, Figures], target: Target) -> Peer:
    return min(figures, key=lambda peer: figures[peer][target.work].value)


def sample_ours(rig: Rig, binary: Path) -> Figures:
    # Neither limit may bind, so that the history is sent whole at every step.
    limits = ["--max-steps", str(STEPS + 100), "--context", "1000000"]
    command: Command = [binary, "run", "Read.", "-m", "litellm:gpt-4o", *limits, "--json"]
    return figures_of(client.drive(rig, command, STEPS, status=NOT_DONE))


def sample_every_peer(rig: Rig) -> dict[Peer, Figures]:
    figures = {}
    durations: list[float] = []
    for peer in peers.ALL:
        stop_after_s = PATIENCE * min(durations) if durations else None
        session = client.drive(rig, peer.loop(rig.cache), STEPS, stop_after_s=stop_after_s)
        steps = len(session.requests) - 1
        if steps < WINDOW:
            raise Broken(f"{peer.package} was stopped after only {steps} steps")
        durations.append(session.seconds)
        figures[peer] = figures_of(session)
        say(f"  {peer.package}, {steps} steps: {', '.join(map(str, figures[peer].values()))}")
    return figures


def figures_of(session: Session) -> Figures:
    first = session.requests[0]
    # A step lies between two requests, so a window of steps has one request more.
    requests = WINDOW + 1
    return {
        START.work: Figure((first.at - session.started_at) * 1000, cpu=first.cpu_ms),
        EARLY.work: median_step(session.requests[:requests]),
        LATE.work: median_step(session.requests[-requests:]),
        MEMORY.work: Figure(session.peak_memory_mib, "MiB"),
    }


def median_step(requests: Sequence[Request]) -> Figure:
    gap_ms = statistics.median(request.gap_ms for request in requests[1:])
    clock = [request.cpu_ms for request in requests if request.cpu_ms is not None]
    cpu_ms = statistics.median(after - before for before, after in pairwise(clock))
    return Figure(gap_ms, cpu=cpu_ms)
