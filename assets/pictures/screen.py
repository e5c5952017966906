"""A captured screen, and the reading of its escape sequences into styled cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from wcwidth import wcwidth

Rgb = tuple[int, int, int]
# A palette index, a true colour, or None for the terminal's default.
Colour = int | Rgb | None

STYLE_SEQUENCE = r"\x1b\[(?P<codes>[0-9;:]*)m"
# Hyperlinks and shifts of the character set, which leave no mark in a picture.
OTHER_SEQUENCE = r"\x1b\].*?(?:\x1b\\|\x07)|[\x0e\x0f]"
ESCAPE = re.compile(f"{STYLE_SEQUENCE}|{OTHER_SEQUENCE}")
TOKEN = re.compile(f"{ESCAPE.pattern}|(?P<char>.|\n)")


class RenderError(Exception):
    """The picture cannot be made. The message says why."""


@dataclass(frozen=True)
class Style:
    foreground: Colour = None
    background: Colour = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: bool = False
    reverse: bool = False
    strike: bool = False


@dataclass(frozen=True)
class Cell:
    column: int
    row: int
    char: str
    style: Style


@dataclass(frozen=True)
class Screen:
    """A pane's size and its text, with the escape sequences that style it."""

    columns: int
    rows: int
    styled: str

    def text(self) -> str:
        return ESCAPE.sub("", self.styled)

    def cells(self) -> Iterator[Cell]:
        """Each character that takes room. A style carries over the end of a line."""
        style = Style()
        column = row = 0
        for token in TOKEN.finditer(self.styled):
            char = token["char"]
            if token["codes"] is not None:
                style = restyled(style, token["codes"])
            elif char == "\n":
                column = 0
                row += 1
            elif char and wcwidth(char) > 0:
                yield Cell(column, row, char, style)
                column += wcwidth(char)


def restyled(style: Style, sequence: str) -> Style:
    """Applies the codes of one SGR sequence, in the form that tmux writes."""
    # What follows a colon picks a kind of underline, and all kinds are drawn alike.
    codes = (int(code.split(":")[0] or 0) for code in sequence.split(";"))
    for code in codes:
        if 30 <= code <= 39 or 90 <= code <= 97:
            style = replace(style, foreground=read_colour(code, codes))
        elif 40 <= code <= 49 or 100 <= code <= 107:
            style = replace(style, background=read_colour(code, codes))
        elif code == 58:
            # An underline takes the colour of its text, so its own is only read past.
            read_colour(code, codes)
        else:
            style = with_attribute(style, code)
    return style


def with_attribute(style: Style, code: int) -> Style:
    match code:
        case 0:
            return Style()
        case 1:
            return replace(style, bold=True)
        case 2:
            return replace(style, dim=True)
        case 22:
            return replace(style, bold=False, dim=False)
        case 3 | 23:
            return replace(style, italic=code == 3)
        case 4 | 24:
            return replace(style, underline=code == 4)
        case 7 | 27:
            return replace(style, reverse=code == 7)
        case 9 | 29:
            return replace(style, strike=code == 9)
    return style


def read_colour(code: int, rest: Iterator[int]) -> Colour:
    """A code's last digit names one of eight colours, says that more follows, or resets it."""
    digit = code % 10
    if digit == 9:
        return None
    if digit < 8:
        is_bright = code >= 90
        return digit + 8 if is_bright else digit
    is_index = next(rest, 5) == 5
    if is_index:
        return next(rest, None)
    return next(rest, 0), next(rest, 0), next(rest, 0)
