"""Records a command's screen as it changes, and saves the recording as an animated GIF."""

import shlex
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from PIL import Image

from painting import paint
from palette import Palette, mix
from screen import RenderError, Screen, Style
from tmux import Tmux

SESSION = "film"
# One of a GIF's 256 colours stays free, to mark the pixels that did not change.
GIF_COLOURS = 255


@dataclass(frozen=True)
class Take:
    """What to film, and for how long."""

    command: Sequence[str]
    columns: int
    rows: int
    # Filming ends when this text is on screen.
    until: str
    captures_a_second: float
    timeout_s: float


@dataclass(frozen=True)
class Frame:
    seen_at: float
    screen: Screen


def record(take: Take) -> list[Frame]:
    """Runs the command in a tmux server of its own, and returns each different screen."""
    with tempfile.TemporaryDirectory() as folder:
        tmux = Tmux("-S", f"{folder}/tmux")
        end_marker = Path(folder, "ended")
        # The pane outlives the command, so that its last screen can still be read.
        script = f"{shlex.join(take.command)}; : >{shlex.quote(str(end_marker))}; exec cat"
        size = ["-x", str(take.columns), "-y", str(take.rows)]
        tmux.run(
            ["start-server"],
            ["set", "-g", "status", "off"],
            ["set", "-g", "default-terminal", "tmux-256color"],
            ["new-session", "-d", "-s", SESSION, *size, "sh", "-c", script],
        )
        try:
            return watch(tmux, take, end_marker)
        finally:
            tmux.run(["kill-server"])


def watch(tmux: Tmux, take: Take, end_marker: Path) -> list[Frame]:
    frames: list[Frame] = []
    deadline = time.monotonic() + take.timeout_s
    while True:
        now = time.monotonic()
        # Asked before the capture, so that the command's last screen is never missed.
        has_ended = end_marker.exists()
        screen = tmux.steady_capture(SESSION)
        if is_news(screen, frames):
            frames.append(Frame(now, screen))
        if frames and take.until in screen.text():
            return frames
        if has_ended or now > deadline:
            cause = "the command ended" if has_ended else f"{take.timeout_s:g} s passed"
            shown = screen.text().rstrip()
            raise RenderError(f"{cause} before {take.until!r} appeared; the screen was:\n{shown}")
        time.sleep(max(0.0, now + 1 / take.captures_a_second - time.monotonic()))


def is_news(screen: Screen, frames: Sequence[Frame]) -> bool:
    """The film starts with the first screen that is not blank."""
    if not frames:
        return screen.text().strip() != ""
    return screen != frames[-1].screen


def save_gif(frames: Sequence[Frame], palette: Palette, hold_s: float, out: Path) -> None:
    """All frames share their colours, so that each is stored as its change from the last."""
    colours = shared_colours(frames, palette)
    first, *rest = (
        paint(frame.screen, palette).quantize(palette=colours, dither=Image.Dither.NONE)
        for frame in frames
    )
    seconds = [later.seen_at - earlier.seen_at for earlier, later in pairwise(frames)]
    durations = [gif_duration_ms(duration) for duration in [*seconds, hold_s]]
    first.save(
        out,
        "GIF",
        save_all=True,
        append_images=rest,
        # Pillow takes no list for a single frame.
        duration=durations if rest else durations[0],
        loop=0,
        # Each frame is drawn over the last.
        disposal=1,
        optimize=True,
    )


def gif_duration_ms(seconds: float) -> int:
    """A GIF counts in hundredths of a second, and browsers slow down anything under two."""
    return 10 * max(2, round(100 * seconds))


def shared_colours(frames: Sequence[Frame], palette: Palette) -> Image.Image:
    """Every ink and paper in use, the commonest first, then the shades that smooth the text."""
    uses = Counter(cell.style for frame in frames for cell in frame.screen.cells())
    styles = [Style(), *(style for style, _ in uses.most_common())]
    paints = [palette.paint_for(style) for style in styles]
    colours = []
    for used in paints:
        colours += [used.ink, used.paper]
    for used in paints:
        colours += [mix(used.paper, used.ink, share) for share in (0.25, 0.5, 0.75)]

    distinct = list(dict.fromkeys(colours))[:GIF_COLOURS]
    image = Image.new("P", (1, 1))
    image.putpalette([channel for colour in distinct for channel in colour])
    return image
