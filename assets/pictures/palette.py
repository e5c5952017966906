"""The colours of a dark terminal and of a light one."""

from dataclasses import dataclass

from screen import Colour, Rgb, Style

# Of the 256 indexed colours, 16 are the terminal's own, 216 form a cube, and the rest are greys.
FIRST_OF_CUBE = 16
FIRST_GREY = 232
CUBE_LEVELS = (0, 95, 135, 175, 215, 255)
# How far dim text stands out from its paper, beside plain text.
DIM = 0.6


@dataclass(frozen=True)
class Paint:
    ink: Rgb
    paper: Rgb


@dataclass(frozen=True)
class Palette:
    """Its colours are in hexadecimal. `ansi` holds the terminal's own 16, between spaces."""

    foreground: str
    background: str
    ansi: str

    def paint_for(self, style: Style) -> Paint:
        ink = self.resolve(style.foreground, self.foreground)
        paper = self.resolve(style.background, self.background)
        if style.reverse:
            ink, paper = paper, ink
        if style.dim:
            ink = mix(paper, ink, DIM)
        return Paint(ink, paper)

    def resolve(self, colour: Colour, default: str) -> Rgb:
        if colour is None:
            return from_hex(default)
        if isinstance(colour, tuple):
            return colour
        if colour < FIRST_OF_CUBE:
            return from_hex(self.ansi.split()[colour])
        if colour < FIRST_GREY:
            red, rest = divmod(colour - FIRST_OF_CUBE, 36)
            green, blue = divmod(rest, 6)
            return CUBE_LEVELS[red], CUBE_LEVELS[green], CUBE_LEVELS[blue]
        grey = 8 + 10 * (colour - FIRST_GREY)
        return grey, grey, grey


DARK = Palette(
    foreground="d6dae2",
    background="15181e",
    ansi="23272f ee6d76 86c974 e4bd68 64a9f2 c583e3 55c1cc c4c9d3 "
    "727b8b ff8f96 a4e293 f6d68c 8cc2ff dba5f3 80dbe4 ffffff",
)
LIGHT = Palette(
    foreground="22262d",
    background="fcfcfa",
    ansi="22262d c22733 1d7a34 936400 145fc9 8743c4 0e7682 c9cdd3 "
    "6a727e dd3f4a 2a9244 ad7a08 2f7be5 a05ddb 1a909e ffffff",
)


def from_hex(code: str) -> Rgb:
    red, green, blue = bytes.fromhex(code)
    return red, green, blue


def mix(start: Rgb, end: Rgb, share: float) -> Rgb:
    """The colour that lies this share of the way from one to the other."""
    channels = zip(start, end, strict=True)
    red, green, blue = (round(near + (far - near) * share) for near, far in channels)
    return red, green, blue
