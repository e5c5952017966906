#!/usr/bin/env python3
"""Draw pictures of a real terminal: `shot` makes a PNG, and `film` an animated GIF.

tmux is the terminal. This script reads its cells with `capture-pane`, and paints them. It needs
tmux, the DejaVu fonts, Pillow and wcwidth.
"""

import argparse
import re
import sys
from pathlib import Path

from film import Take, record, save_gif
from painting import paint
from palette import DARK, LIGHT, Palette
from screen import RenderError
from tmux import Tmux


def main() -> None:
    options = parse_options()
    palette = LIGHT if options.light else DARK
    try:
        if options.mode == "shot":
            make_shot(options, palette)
        else:
            make_film(options, palette)
    except (RenderError, OSError) as error:
        sys.exit(f"error: {error}")


def make_shot(options: argparse.Namespace, palette: Palette) -> None:
    screen = Tmux("-L", options.socket).steady_capture(options.target)
    paint(screen, palette).save(options.out, optimize=True)


def make_film(options: argparse.Namespace, palette: Palette) -> None:
    columns, rows = options.size
    take = Take(options.command, columns, rows, options.until, options.fps, options.timeout)
    frames = record(take)
    save_gif(frames, palette, options.hold, options.out)
    if options.still:
        paint(frames[-1].screen, palette).save(options.still, optimize=True)


def parse_options() -> argparse.Namespace:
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


def size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([1-9]\d*)x([1-9]\d*)", text)
    if not found:
        raise argparse.ArgumentTypeError("expected COLUMNSxROWS, such as 120x34")
    return int(found[1]), int(found[2])


def positive(text: str) -> float:
    number = float(text)
    if number > 0:
        return number
    raise argparse.ArgumentTypeError("expected a number above zero")


if __name__ == "__main__":
    main()
