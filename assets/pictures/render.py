#!/usr/bin/env python3
"""Draw pictures of a real terminal: `shot` makes a PNG and `film` an animated GIF.

tmux is the terminal. This script reads its cells with `capture-pane` and paints them.
Needs tmux, the DejaVu fonts, Pillow and wcwidth.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from wcwidth import wcwidth

Rgb = tuple[int, int, int]
# A palette index, a true colour, or None for the terminal's default.
Colour = int | Rgb | None

FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, BASELINE, MARGIN = 15, 9, 18, 14, 14
FONT_FOLDERS = ("/usr/share/fonts", "~/.local/share/fonts", "~/Library/Fonts")


class RenderError(Exception):
    """The picture cannot be made; the message says why."""


@dataclass(frozen=True)
class Style:
    fg: Colour = None
    bg: Colour = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: bool = False
    reverse: bool = False
    strike: bool = False


@dataclass(frozen=True)
class Screen:
    """A pane's size and its text, with the escape sequences that style it."""

    columns: int
    rows: int
    styled: str

    def text(self) -> str:
        return ESCAPE.sub("", self.styled)


@dataclass(frozen=True)
class Palette:
    fg: str
    bg: str
    ansi: str

    def colours(self, style: Style) -> tuple[Rgb, Rgb]:
        """The ink and the paper of a cell."""
        fg, bg = self.resolve(style.fg, self.fg), self.resolve(style.bg, self.bg)
        if style.reverse:
            fg, bg = bg, fg
        return (mix(bg, fg, 0.6) if style.dim else fg), bg

    def resolve(self, colour: Colour, default: str) -> Rgb:
        if isinstance(colour, tuple):
            return colour
        if colour is None or colour < 16:
            code = default if colour is None else self.ansi.split()[colour]
            red, green, blue = bytes.fromhex(code)
            return red, green, blue
        if colour < 232:
            level, n = (0, 95, 135, 175, 215, 255), colour - 16
            return level[n // 36], level[n // 6 % 6], level[n % 6]
        grey = 8 + 10 * (colour - 232)
        return grey, grey, grey


DARK = Palette(
    "d6dae2",
    "15181e",
    "23272f ee6d76 86c974 e4bd68 64a9f2 c583e3 55c1cc c4c9d3 "
    "727b8b ff8f96 a4e293 f6d68c 8cc2ff dba5f3 80dbe4 ffffff",
)
LIGHT = Palette(
    "22262d",
    "fcfcfa",
    "22262d c22733 1d7a34 936400 145fc9 8743c4 0e7682 c9cdd3 "
    "6a727e dd3f4a 2a9244 ad7a08 2f7be5 a05ddb 1a909e ffffff",
)


def mix(start: Rgb, end: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end))
    return red, green, blue


# Reading a screen

ESCAPE = re.compile(r"\x1b\[([0-9;:]*)m|\x1b\].*?(?:\x1b\\|\x07)|[\x0e\x0f]")


def cells(screen: Screen) -> Iterator[tuple[int, int, str, Style]]:
    """Each character with its column, row and style. Styles carry over line ends."""
    style, column, row = Style(), 0, 0
    for token in re.finditer(f"{ESCAPE.pattern}|(.|\n)", screen.styled):
        codes, char = token.groups()
        if codes is not None:
            style = restyle(style, codes)
        elif char == "\n":
            column, row = 0, row + 1
        elif char and wcwidth(char) > 0:
            yield column, row, char, style
            column += wcwidth(char)


def restyle(style: Style, codes: str) -> Style:
    """Apply one SGR sequence, in the form that tmux writes."""
    numbers = (int(code.split(":")[0] or 0) for code in codes.split(";"))
    for n in numbers:
        match n:
            case 0:
                style = Style()
            case 1:
                style = replace(style, bold=True)
            case 2:
                style = replace(style, dim=True)
            case 22:
                style = replace(style, bold=False, dim=False)
            case 3 | 23:
                style = replace(style, italic=n == 3)
            case 4 | 24:
                style = replace(style, underline=n == 4)
            case 7 | 27:
                style = replace(style, reverse=n == 7)
            case 9 | 29:
                style = replace(style, strike=n == 9)
            case 58:
                read_colour(8, numbers)  # Underlines take the colour of their text.
            case _ if n // 10 in (3, 9):
                style = replace(style, fg=read_colour(n % 10, numbers, n >= 90))
            case _ if n // 10 in (4, 10):
                style = replace(style, bg=read_colour(n % 10, numbers, n >= 90))
    return style


def read_colour(digit: int, rest: Iterator[int], bright: bool = False) -> Colour:
    if digit < 8:
        return digit + 8 * bright
    if digit == 9:
        return None
    if next(rest, 5) == 5:
        return next(rest, None)
    return next(rest, 0), next(rest, 0), next(rest, 0)


# Painting


def paint(screen: Screen, palette: Palette) -> Image.Image:
    size = (
        screen.columns * CELL_WIDTH + 2 * MARGIN,
        screen.rows * CELL_HEIGHT + 2 * MARGIN,
    )
    image = Image.new("RGB", size, palette.colours(Style())[1])
    # All paper goes down before any ink, because a glyph may overhang its cell.
    inks = []
    for column, row, char, style in cells(screen):
        x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
        right = x + wcwidth(char) * CELL_WIDTH
        fg, bg = palette.colours(style)
        image.paste(bg, (x, y, right, y + CELL_HEIGHT))
        for wanted, drop in (style.underline, BASELINE + 2), (style.strike, 9):
            if wanted:
                image.paste(fg, (x, y + drop, right, y + drop + 1))
        if char != " ":
            inks.append(
                (fg, (x - CELL_WIDTH, y), glyph(char, style.bold, style.italic))
            )
    for fg, corner, mask in inks:
        image.paste(fg, corner, mask)
    return image


@cache
def glyph(char: str, bold: bool, italic: bool) -> Image.Image:
    """A character's mask, with a spare cell on its left for overhang."""
    mask = Image.new("L", (4 * CELL_WIDTH, CELL_HEIGHT))
    if (shape := box(char) or block(char) or braille(char)) is not None:
        mask.paste(shape, (CELL_WIDTH, 0))
        return mask
    suffix = ("Bold" if bold else "") + ("Oblique" if italic else "")
    names = [f"DejaVuSansMono-{suffix}"] if suffix else []
    names += ["DejaVuSansMono", "DejaVuSans", "DejaVuMathTeXGyre", "Symbola"]
    fonts = [face for name in names if (face := font(name))]
    if not fonts:
        raise RenderError("DejaVu Sans Mono is not installed (Debian: fonts-dejavu)")
    face = next((face for face in fonts if covers(face, char)), None)
    if face is None:
        print(f"warning: no font has U+{ord(char):04X}", file=sys.stderr)
        face = fonts[0]
    room, width = wcwidth(char) * CELL_WIDTH, face.getlength(char)
    if width > room + 3:
        face = face.font_variant(size=FONT_SIZE * (room + 3) / width)
    left = CELL_WIDTH + round((room - face.getlength(char)) / 2)
    ImageDraw.Draw(mask).text((left, BASELINE), char, 255, face, anchor="ls")
    return mask


@cache
def font(name: str) -> ImageFont.FreeTypeFont | None:
    for folder in FONT_FOLDERS:
        for path in Path(folder).expanduser().rglob(f"{name}.ttf"):
            return ImageFont.truetype(
                path, FONT_SIZE, layout_engine=ImageFont.Layout.BASIC
            )
    return None


def covers(face: ImageFont.FreeTypeFont, char: str) -> bool:
    """A font draws every character it lacks as it draws this non-character."""
    return bytes(face.getmask(char)) != bytes(face.getmask("\U0010ffff"))


# Lines, blocks and braille are drawn as shapes, since a font's leave seams between cells.

# The weight of the arm that goes left, right, up and down.
ARMS = {
    entry[0]: [int(weight) for weight in entry[1:]]
    for entry in re.findall(
        r"\S+",
        "─1100 │0011 ┌0101 ┐1001 └0110 ┘1010 ├0111 ┤1011 ┬1101 ┴1110 ┼1111 "
        "━3300 ┃0033 ┏0303 ┓3003 ┗0330 ┛3030 ┣0333 ┫3033 ┳3303 ┻3330 ╋3333 "
        "╴1000 ╶0100 ╵0010 ╷0001 ╸3000 ╺0300 ╹0030 ╻0003",
    )
}
# The way that a round corner's two arms go, across and down.
ROUND = {"╭": (1, 1), "╮": (-1, 1), "╰": (1, -1), "╯": (-1, -1)}
# Filled quarters: 1 and 2 are the top pair, 4 and 8 the bottom pair.
QUARTERS = dict(zip("▀▐▖▗▘▙▚▛▜▝▞▟", (3, 10, 4, 8, 1, 13, 9, 7, 11, 2, 6, 14)))
SMOOTH = 8


def box(char: str) -> Image.Image | None:
    x, y = CELL_WIDTH // 2, CELL_HEIGHT // 2
    if char in ROUND:
        # One corner of a rounded rectangle whose other corners lie outside the cell.
        across, down = ROUND[char]
        left, right = sorted((x, x + across * 40))
        top, bottom = sorted((y, y + down * 40))
        mask = Image.new("L", (CELL_WIDTH * SMOOTH, CELL_HEIGHT * SMOOTH))
        near = (left * SMOOTH, top * SMOOTH)
        far = ((right + 1) * SMOOTH - 1, (bottom + 1) * SMOOTH - 1)
        ImageDraw.Draw(mask).rounded_rectangle(
            (near, far), 5 * SMOOTH, outline=255, width=SMOOTH
        )
        return mask.reduce(SMOOTH)
    if char not in ARMS:
        return None
    mask = Image.new("L", (CELL_WIDTH, CELL_HEIGHT))
    ends = (0, y), (CELL_WIDTH, y), (x, 0), (x, CELL_HEIGHT)
    for weight, (end_x, end_y) in zip(ARMS[char], ends):
        if weight:
            half = weight // 2
            near = (min(x, end_x) - half, min(y, end_y) - half)
            far = (max(x, end_x) + half, max(y, end_y) + half)
            ImageDraw.Draw(mask).rectangle((near, far), 255)
    return mask


def block(char: str) -> Image.Image | None:
    if not "▀" <= char <= "▟":
        return None
    width, height = CELL_WIDTH, CELL_HEIGHT
    mask = Image.new("L", (width, height))
    if char in "▁▂▃▄▅▆▇█":
        eighths = ord(char) - ord("▀")
        mask.paste(255, (0, height - round(height * eighths / 8), width, height))
    elif char in "▉▊▋▌▍▎▏":
        mask.paste(255, (0, 0, round(width * (ord("▐") - ord(char)) / 8), height))
    elif char in "░▒▓":
        mask.paste(64 * (ord(char) - ord("▐")), (0, 0, width, height))
    elif char == "▔":
        mask.paste(255, (0, 0, width, 2))
    elif char == "▕":
        mask.paste(255, (width - 1, 0, width, height))
    else:
        xs, ys = (0, width // 2, width), (0, height // 2, height)
        for bit in range(4):
            if QUARTERS[char] >> bit & 1:
                down, across = divmod(bit, 2)
                mask.paste(255, (xs[across], ys[down], xs[across + 1], ys[down + 1]))
    return mask


def braille(char: str) -> Image.Image | None:
    if not 0x2800 <= ord(char) <= 0x28FF:
        return None
    mask = Image.new("L", (CELL_WIDTH, CELL_HEIGHT))
    dots = (0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)
    for bit, (across, down) in enumerate(dots):
        if ord(char) >> bit & 1:
            x, y = 1 + across * CELL_WIDTH // 2, 1 + down * CELL_HEIGHT // 4
            mask.paste(255, (x, y, x + 2, y + 2))
    return mask


# tmux


class Tmux:
    """One tmux server, named by `-L NAME` or `-S PATH`."""

    def __init__(self, *socket: str) -> None:
        self.command = ["tmux", "-u", "-f", os.devnull, *socket]
        self.env = os.environ | {"LC_ALL": "C.UTF-8", "COLORTERM": "truecolor"}
        for name in "TMUX", "NO_COLOR":
            self.env.pop(name, None)

    def run(self, *args: str) -> str:
        done = subprocess.run(
            [*self.command, *args], env=self.env, capture_output=True, check=False
        )
        if done.returncode != 0:
            raise RenderError(f"tmux: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="replace")

    def capture(self, target: str) -> Screen:
        size, _, styled = self.run(
            *("display-message", "-p", "-t", target, "#{pane_width} #{pane_height}"),
            *(";", "capture-pane", "-p", "-e", "-N", "-t", target),
        ).partition("\n")
        columns, rows = size.split()
        return Screen(int(columns), int(rows), styled)

    def settled(self, target: str) -> Screen:
        """A capture that is unlikely to have caught the program halfway through a draw."""
        screen = self.capture(target)
        for _ in range(3):
            previous, screen = screen, self.capture(target)
            if screen == previous:
                break
        return screen


# Filming


def record(options: argparse.Namespace) -> list[tuple[float, Screen]]:
    """Run the command, and return each different screen with the time it was seen."""
    columns, rows = options.size
    with tempfile.TemporaryDirectory() as folder:
        tmux = Tmux("-S", f"{folder}/tmux")
        ended = Path(folder, "ended")
        # The pane outlives the command, so that its last screen can still be read.
        script = (
            f"{shlex.join(options.command)}; : >{shlex.quote(str(ended))}; exec cat"
        )
        tmux.run(
            *("start-server", ";", "set", "-g", "status", "off", ";"),
            *("set", "-g", "default-terminal", "tmux-256color", ";"),
            *("new-session", "-d", "-s", "film", "-x", str(columns), "-y", str(rows)),
            *("sh", "-c", script),
        )
        try:
            return watch(tmux, ended, options)
        finally:
            tmux.run("kill-server")


def watch(
    tmux: Tmux, ended: Path, options: argparse.Namespace
) -> list[tuple[float, Screen]]:
    frames: list[tuple[float, Screen]] = []
    deadline = time.monotonic() + options.timeout
    while True:
        now, over = time.monotonic(), ended.exists()
        screen = tmux.settled("film")
        text = screen.text()
        if (screen != frames[-1][1]) if frames else text.strip():
            frames.append((now, screen))
        if frames and options.until in text:
            return frames
        if over or now > deadline:
            why = "the command ended" if over else f"{options.timeout:g} s passed"
            raise RenderError(
                f"{why} before {options.until!r} appeared; the screen was:\n{text.rstrip()}"
            )
        time.sleep(max(0.0, now + 1 / options.fps - time.monotonic()))


def save_gif(
    frames: Sequence[tuple[float, Screen]], palette: Palette, hold: float, out: Path
) -> None:
    """All frames share their colours, so each is stored as its change from the last."""
    colours = gif_colours([screen for _, screen in frames], palette)
    first, *rest = (
        paint(screen, palette).quantize(palette=colours, dither=Image.Dither.NONE)
        for _, screen in frames
    )
    seconds = [end - start for (start, _), (end, _) in pairwise(frames)] + [hold]
    # A GIF counts in hundredths of a second, and browsers slow down anything under two.
    durations = [10 * max(2, round(100 * s)) for s in seconds]
    first.save(
        out,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=durations if rest else durations[0],
        loop=0,
        disposal=1,
        optimize=True,
    )


def gif_colours(screens: Sequence[Screen], palette: Palette) -> Image.Image:
    """Every ink and paper in use, then the shades between them that smooth the text."""
    styles = Counter(style for screen in screens for *_, style in cells(screen))
    pairs = [palette.colours(style) for style in (Style(), *dict(styles.most_common()))]
    shades = [colour for pair in pairs for colour in pair]
    shades += [mix(bg, fg, step / 4) for fg, bg in pairs for step in (1, 2, 3)]
    # One of the 256 entries stays free to mark the pixels that did not change.
    kept = list(dict.fromkeys(shades))[:255]
    image = Image.new("P", (1, 1))
    image.putpalette([channel for colour in kept for channel in colour])
    return image


# The command line


def size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"([1-9]\d*)x([1-9]\d*)", text)):
        raise argparse.ArgumentTypeError("expected COLUMNSxROWS, such as 120x34")
    return int(found[1]), int(found[2])


def positive(text: str) -> float:
    if not (number := float(text)) > 0:
        raise argparse.ArgumentTypeError("expected a number above zero")
    return number


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(dest="mode", required=True)
    shot = modes.add_parser("shot", help="draw a pane of a running tmux server")
    shot.add_argument("--socket", required=True, help="the server, as in tmux -L")
    shot.add_argument("--target", required=True, help="the pane, as in tmux -t")
    film = modes.add_parser("film", help="run a command and record its screen")
    film.add_argument("--size", type=size, default=(120, 34), metavar="COLUMNSxROWS")
    film.add_argument("--until", required=True, help="stop when this text is on screen")
    film.add_argument("--hold", type=float, default=3, help="seconds on the last frame")
    film.add_argument("--still", type=Path, help="also save the last frame as a PNG")
    film.add_argument("--fps", type=positive, default=8, help="captures per second")
    film.add_argument("--timeout", type=positive, default=120, help="in seconds")
    film.add_argument("command", nargs="+", help="the command, after --")
    for mode in shot, film:
        mode.add_argument("--out", type=Path, required=True)
        mode.add_argument("--light", action="store_true", help="use a light palette")
    return parser.parse_args()


def main() -> None:
    options = arguments()
    palette = LIGHT if options.light else DARK
    try:
        if options.mode == "shot":
            screen = Tmux("-L", options.socket).settled(options.target)
            paint(screen, palette).save(options.out, optimize=True)
        else:
            frames = record(options)
            save_gif(frames, palette, options.hold, options.out)
            if options.still:
                paint(frames[-1][1], palette).save(options.still, optimize=True)
    except (RenderError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
