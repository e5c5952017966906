"""How running, opening and key presses hold up as a run or a diff grows."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace

import terminal
from figures import FRAME_MS, Figure, Row, median, under, within
from rig import Json, Rig, Run, call, source
from terminal import Terminal

SHORT, MEDIUM, LONG = 100, 10_000, 100_000
SMALL_DIFF, LARGE_DIFF = 200, 70_000
PRESSES = 20


def replies(steps: int, diff_lines: int) -> Iterator[Json]:
    """Write and read ten files in turn, then add one more. The model's last word makes up the number of steps."""
    for step in range(steps - 2):
        path = f"module{step // 2 % 10}.py"
        yield call("read_file", path=path) if step % 2 else call("write_file", path=path, content=source(5, step))
    yield call("write_file", path="added.py", content=source(diff_lines, "added"))


def stored(rig: Rig, steps: int, diff_lines: int = SMALL_DIFF) -> Run:
    return rig.play(replies(steps, diff_lines), "--context", "8000")


def replay(rig: Rig, run: Run) -> AbstractContextManager[Terminal]:
    return terminal.opened([rig.binary, "replay", run.id], run.workdir, rig.env(run.home))


def key_row(work: str, screens: tuple[Terminal, Terminal], name: str, keys: str, timed_keys: str) -> Row:
    """Both screens get each key in turn, so that they meet the same load."""
    samples = [(key, [screen.press(key) for screen in screens]) for key in keys]
    large, small = (median(times[side] for key, times in samples if key in timed_keys) for side in (0, 1))
    row = within(work, large, name, small, 1.5)
    return replace(row, target=f"{row.target}, under {FRAME_MS:.1f} ms", met=row.met and large.value < FRAME_MS)


def growth(rig: Rig) -> Iterator[Row]:
    medium = [stored(rig, MEDIUM) for _ in range(rig.repeat)]
    long, name = stored(rig, LONG), f"{MEDIUM:,} steps"
    yield within(f"Running {LONG:,} steps", long.took, name, median(run.took for run in medium), 12)
    yield within("Their disk space", long.disk(), name, medium[0].disk(), 12)

    openings = []
    for _ in range(rig.repeat):
        with replay(rig, long) as screen:
            openings.append(screen.first_frame(str(LONG)))
    yield under(f"Opening a stored run of {LONG:,} steps", median(openings), Figure(1000))

    with replay(rig, long) as large, replay(rig, stored(rig, SHORT)) as small:
        for screen in (large, small):
            screen.first_frame("Timeline")
            screen.settle(0.3)
        keys = ("k" * PRESSES + "j" * PRESSES) * rig.repeat
        yield key_row(f"A key press at {LONG:,} steps", (large, small), f"{SHORT} steps", keys, "jk")


def diff(rig: Rig) -> Iterator[Row]:
    with replay(rig, stored(rig, SHORT, LARGE_DIFF)) as large, replay(rig, stored(rig, SHORT)) as small:
        screens, name = (large, small), f"{SMALL_DIFF} lines"
        for screen in screens:
            screen.first_frame("Timeline")
            screen.settle(0.3)
        # The diff belongs to the step before the last, so each `k` arrives at it.
        keys = "kj" * (PRESSES // 4) * rig.repeat + "k"
        yield key_row(f"A key press that selects a {LARGE_DIFF:,}-line diff", screens, name, keys, "k")
        for screen in screens:
            screen.press("4")
        keys = ("j" * PRESSES + "k" * PRESSES) * rig.repeat
        yield key_row("A key press that scrolls it", screens, name, keys, "jk")
