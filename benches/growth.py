"""How running, opening and key presses hold up as a run grows."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from figures import Figure, Figures, merged, take_turns
from replays import PRESSES, SHORT_RUN, key_row, press_in_turn, ready_replays, replay, stored_run
from rig import Rig
from scripted import Run
from targets import Row, under, within

MEDIUM_RUN = 10_000
LONG_RUN = 100_000
# Ten times the steps may cost a fifth more than ten times as much.
LINEAR_GROWTH = 12

RUNNING = "Running {:,} steps"
DISK_SPACE = "The disk space of {:,} steps"
OPENING = f"Opening a stored run of {LONG_RUN:,} steps"
KEY_PRESS = "A key press at {:,} steps"


def side_by_side(rig: Rig, binaries: Sequence[Path]) -> list[Figures]:
    medium = take_turns([partial(sample_medium, rig, binary) for binary in binaries], rig.repeat)
    # A long run takes most of a minute, so there is only one for each binary.
    long_runs = [stored_run(rig, binary, LONG_RUN) for binary in binaries]
    long = [cost_of(run, LONG_RUN) for run in long_runs]
    openings = take_turns([partial(sample_opening, rig, run) for run in long_runs], rig.repeat)
    short_runs = [stored_run(rig, binary, SHORT_RUN) for binary in binaries]
    return merged(medium, long, openings, key_presses(rig, short_runs, long_runs))


def against_targets(rig: Rig, binary: Path) -> Iterator[Row]:
    [ours] = side_by_side(rig, [binary])
    for title in RUNNING, DISK_SPACE:
        work = title.format(LONG_RUN)
        medium = ours[title.format(MEDIUM_RUN)]
        yield within(work, ours[work], f"{MEDIUM_RUN:,} steps", medium, LINEAR_GROWTH)
    yield under(OPENING, ours[OPENING], Figure(1000))
    work = KEY_PRESS.format(LONG_RUN)
    yield key_row(work, ours[work], f"{SHORT_RUN} steps", ours[KEY_PRESS.format(SHORT_RUN)])


def sample_medium(rig: Rig, binary: Path) -> Figures:
    return cost_of(stored_run(rig, binary, MEDIUM_RUN), MEDIUM_RUN)


def cost_of(run: Run, steps: int) -> Figures:
    return {RUNNING.format(steps): run.took, DISK_SPACE.format(steps): run.disk_space()}


def sample_opening(rig: Rig, run: Run) -> Figures:
    with replay(rig, run) as screen:
        # It cannot show the number of steps before it has read them all.
        return {OPENING: screen.await_opening(str(LONG_RUN))}


def key_presses(rig: Rig, short_runs: Sequence[Run], long_runs: Sequence[Run]) -> list[Figures]:
    keys = ("k" * PRESSES + "j" * PRESSES) * rig.repeat
    with ready_replays(rig, [*short_runs, *long_runs]) as screens:
        times = press_in_turn(screens, keys, timed_keys="jk")
    binaries = len(short_runs)
    return [
        {KEY_PRESS.format(SHORT_RUN): short, KEY_PRESS.format(LONG_RUN): long}
        for short, long in zip(times[:binaries], times[binaries:], strict=True)
    ]
