"""How key presses hold up as a diff grows."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from figures import Figures
from replays import (
    PRESSES,
    SHORT_RUN,
    SMALL_DIFF,
    key_row,
    press_in_turn,
    ready_replays,
    stored_run,
)
from rig import Rig
from targets import Row

LARGE_DIFF = 70_000
FOCUS_THE_DIFF = "4"

SELECTING = "A key press that selects a {:,}-line diff"
SCROLLING = "A key press that scrolls a {:,}-line diff"


def side_by_side(rig: Rig, binaries: Sequence[Path]) -> list[Figures]:
    cases = [(binary, lines) for lines in (SMALL_DIFF, LARGE_DIFF) for binary in binaries]
    runs = [stored_run(rig, binary, SHORT_RUN, lines) for binary, lines in cases]
    with ready_replays(rig, runs) as screens:
        # The diff belongs to the step before the last, so each `k` arrives at it.
        keys = "kj" * (PRESSES // 4) * rig.repeat + "k"
        selecting = press_in_turn(screens, keys, timed_keys="k")
        for screen in screens:
            screen.press(FOCUS_THE_DIFF)
        keys = ("j" * PRESSES + "k" * PRESSES) * rig.repeat
        scrolling = press_in_turn(screens, keys, timed_keys="jk")

    figures: dict[Path, Figures] = {binary: {} for binary in binaries}
    for (binary, lines), select, scroll in zip(cases, selecting, scrolling, strict=True):
        figures[binary][SELECTING.format(lines)] = select
        figures[binary][SCROLLING.format(lines)] = scroll
    return list(figures.values())


def against_targets(rig: Rig, binary: Path) -> Iterator[Row]:
    [ours] = side_by_side(rig, [binary])
    for title in SELECTING, SCROLLING:
        work = title.format(LARGE_DIFF)
        yield key_row(work, ours[work], f"{SMALL_DIFF} lines", ours[title.format(SMALL_DIFF)])
