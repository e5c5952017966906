"""Paints a screen's cells as a picture, in the DejaVu fonts."""

import sys
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from wcwidth import wcwidth

from palette import Palette
from screen import Cell, RenderError, Screen, Style
from shapes import CELL_HEIGHT, CELL_WIDTH, FULL_INK, MIDDLE_Y, shape

# At this size a character of DejaVu Sans Mono is as wide as a cell.
FONT_SIZE = 15
# In pixels. The baseline and the underline are measured from the top of a cell.
BASELINE = 14
UNDERLINE = BASELINE + 2
MARGIN = 14
# How far a glyph may overhang its cells before it is drawn smaller.
OVERHANG = 3

FONT_FOLDERS = ("/usr/share/fonts", "~/.local/share/fonts", "~/Library/Fonts")
# The first of these that has a character draws it.
FONTS = ("DejaVuSansMono", "DejaVuSans", "DejaVuMathTeXGyre", "Symbola")


def paint(screen: Screen, palette: Palette) -> Image.Image:
    width = screen.columns * CELL_WIDTH + 2 * MARGIN
    height = screen.rows * CELL_HEIGHT + 2 * MARGIN
    image = Image.new("RGB", (width, height), palette.paint_for(Style()).paper)
    cells = list(screen.cells())
    # All paper goes down before any glyph, because a glyph may overhang its cell.
    for cell in cells:
        paint_paper(image, cell, palette)
    for cell in cells:
        if cell.char != " ":
            left, top = corner(cell)
            mask = glyph(cell.char, bold=cell.style.bold, italic=cell.style.italic)
            image.paste(palette.paint_for(cell.style).ink, (left - CELL_WIDTH, top), mask)
    return image


def corner(cell: Cell) -> tuple[int, int]:
    return MARGIN + cell.column * CELL_WIDTH, MARGIN + cell.row * CELL_HEIGHT


def paint_paper(image: Image.Image, cell: Cell, palette: Palette) -> None:
    """The cell's background, with any line under its character or through it."""
    left, top = corner(cell)
    right = left + wcwidth(cell.char) * CELL_WIDTH
    colours = palette.paint_for(cell.style)
    image.paste(colours.paper, (left, top, right, top + CELL_HEIGHT))
    if cell.style.underline:
        image.paste(colours.ink, (left, top + UNDERLINE, right, top + UNDERLINE + 1))
    if cell.style.strike:
        image.paste(colours.ink, (left, top + MIDDLE_Y, right, top + MIDDLE_Y + 1))


@cache
def glyph(char: str, *, bold: bool, italic: bool) -> Image.Image:
    """A character's mask: room for a wide one, and a spare cell on each side for overhang."""
    mask = Image.new("L", (4 * CELL_WIDTH, CELL_HEIGHT))
    drawn = shape(char)
    if drawn is not None:
        mask.paste(drawn, (CELL_WIDTH, 0))
        return mask

    variant = ("Bold" if bold else "") + ("Oblique" if italic else "")
    face = font_for(char, variant)
    room = wcwidth(char) * CELL_WIDTH
    if face.getlength(char) > room + OVERHANG:
        face = face.font_variant(size=FONT_SIZE * (room + OVERHANG) / face.getlength(char))
    left = CELL_WIDTH + round((room - face.getlength(char)) / 2)
    ImageDraw.Draw(mask).text((left, BASELINE), char, FULL_INK, face, anchor="ls")
    return mask


def font_for(char: str, variant: str) -> ImageFont.FreeTypeFont:
    names = [f"DejaVuSansMono-{variant}", *FONTS] if variant else FONTS
    installed = [face for face in map(load_font, names) if face]
    if not installed:
        raise RenderError("DejaVu Sans Mono is not installed (Debian: fonts-dejavu)")
    for face in installed:
        if covers(face, char):
            return face
    print(f"warning: no font has U+{ord(char):04X}", file=sys.stderr)
    return installed[0]


@cache
def load_font(name: str) -> ImageFont.FreeTypeFont | None:
    for folder in FONT_FOLDERS:
        for path in Path(folder).expanduser().rglob(f"{name}.ttf"):
            return ImageFont.truetype(path, FONT_SIZE, layout_engine=ImageFont.Layout.BASIC)
    return None


def covers(face: ImageFont.FreeTypeFont, char: str) -> bool:
    """A font draws every character that it lacks as it draws this non-character."""
    return bytes(face.getmask(char)) != bytes(face.getmask("\U0010ffff"))
