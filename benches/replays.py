"""Stored runs of a chosen size, and key presses in their replays."""

import random
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import terminal
from figures import Figure, median
from rig import Json, Rig
from scripted import Run, call, play, python_source
from targets import Row, within
from terminal import Terminal

SHORT_RUN = 100
SMALL_DIFF = 200
# One frame of a screen that refreshes 60 times a second.
FRAME_MS = 1000 / 60
# Back through a list and forth again, never as far as its end, where a key changes nothing.
PRESSES = 20


def stored_run(rig: Rig, binary: Path, steps: int, diff_lines: int = SMALL_DIFF) -> Run:
    # A small window keeps the request from growing with the run.
    return play(rig, binary, replies(steps, diff_lines), "--context", "8000")


def replies(steps: int, diff_lines: int) -> Iterator[Json]:
    """Writes and reads ten files in turn, then adds one. The model's last word is the last step."""
    for step in range(steps - 2):
        path = f"module{step // 2 % 10}.py"
        if step % 2 == 0:
            yield call("write_file", path=path, content=python_source(5, step))
        else:
            yield call("read_file", path=path)
    yield call("write_file", path="added.py", content=python_source(diff_lines, "added"))


def replay(rig: Rig, run: Run) -> AbstractContextManager[Terminal]:
    return terminal.opened([run.binary, "replay", run.id], run.workdir, rig.env(run.store))


@contextmanager
def ready_replays(rig: Rig, runs: Sequence[Run]) -> Iterator[list[Terminal]]:
    """A replay of each run, all open at once and ready for keys."""
    with ExitStack() as stack:
        screens = []
        for run in runs:
            screen = stack.enter_context(replay(rig, run))
            screen.await_opening("Timeline")
            screens.append(screen)
        yield screens


def press_in_turn(screens: Sequence[Terminal], keys: str, timed_keys: str) -> list[Figure]:
    """Each screen's median for the timed keys. All get each key in turn, to meet the same load."""
    samples: dict[Terminal, list[Figure]] = {screen: [] for screen in screens}
    for key in keys:
        # In a fixed order, each screen would always follow the same neighbour's work.
        for screen in random.sample(screens, len(screens)):
            took = screen.press(key)
            if key in timed_keys:
                samples[screen].append(took)
    return [median(samples[screen]) for screen in screens]


def key_row(work: str, large: Figure, name: str, small: Figure) -> Row:
    """A key has to be about as quick in the large case as in the small, and fit in a frame."""
    row = within(work, large, name, small, 1.5)
    target = f"{row.target}, under {FRAME_MS:.1f} ms"
    return replace(row, target=target, met=row.met and large.value < FRAME_MS)
