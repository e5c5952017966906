"""Lines, blocks and braille, drawn as shapes because a font's leave seams between the cells."""

from PIL import Image, ImageDraw

CELL_WIDTH = 9
CELL_HEIGHT = 18
MIDDLE_X = CELL_WIDTH // 2
MIDDLE_Y = CELL_HEIGHT // 2
FULL_INK = 255

# After each character, the weight of its arms that go left, right, up and down.
LINES = """
    ─1100 │0011 ┌0101 ┐1001 └0110 ┘1010 ├0111 ┤1011 ┬1101 ┴1110 ┼1111
    ━3300 ┃0033 ┏0303 ┓3003 ┗0330 ┛3030 ┣0333 ┫3033 ┳3303 ┻3330 ╋3333
    ╴1000 ╶0100 ╵0010 ╷0001 ╸3000 ╺0300 ╹0030 ╻0003
"""
ARMS = {entry[0]: [int(weight) for weight in entry[1:]] for entry in LINES.split()}
# The way that a round corner's two arms go, across and down.
ROUND_CORNERS = {"╭": (1, 1), "╮": (-1, 1), "╰": (1, -1), "╯": (-1, -1)}
CORNER_RADIUS = 5
# Pillow does not smooth a curve, so it is drawn this many times too large and then shrunk.
OVERSAMPLING = 8

# Each of these fills one eighth, or one quarter, more than the one before it.
FROM_BELOW = "▁▂▃▄▅▆▇█"
FROM_THE_LEFT = "▏▎▍▌▋▊▉"
SHADES = "░▒▓"
# After each character, whether it fills the top left, top right, bottom left and bottom right.
QUARTERED = "▀1100 ▐0101 ▖0010 ▗0001 ▘1000 ▙1011 ▚1001 ▛1110 ▜1101 ▝0100 ▞0110 ▟0111"
QUARTERS = {entry[0]: entry[1:] for entry in QUARTERED.split()}

BRAILLE = range(0x2800, 0x2900)
# The column and the row of the dot that each bit of a braille character stands for.
BRAILLE_DOTS = (0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)


def shape(char: str) -> Image.Image | None:
    """The character's mask, one cell large, or None if a font has to draw it."""
    if char in ROUND_CORNERS:
        return round_corner(char)
    if char in ARMS:
        return lines(char)
    if char in QUARTERS:
        return quarters(char)
    if "▀" <= char <= "▟":
        return block(char)
    if ord(char) in BRAILLE:
        return braille(char)
    return None


def empty_cell() -> Image.Image:
    return Image.new("L", (CELL_WIDTH, CELL_HEIGHT))


def round_corner(char: str) -> Image.Image:
    """One corner of a rounded rectangle whose other corners lie far outside the cell."""
    across, down = ROUND_CORNERS[char]
    reach = 2 * CELL_HEIGHT
    left, right = sorted((MIDDLE_X, MIDDLE_X + across * reach))
    top, bottom = sorted((MIDDLE_Y, MIDDLE_Y + down * reach))
    near = (left * OVERSAMPLING, top * OVERSAMPLING)
    far = ((right + 1) * OVERSAMPLING - 1, (bottom + 1) * OVERSAMPLING - 1)
    mask = Image.new("L", (CELL_WIDTH * OVERSAMPLING, CELL_HEIGHT * OVERSAMPLING))
    ImageDraw.Draw(mask).rounded_rectangle(
        (near, far), CORNER_RADIUS * OVERSAMPLING, outline=FULL_INK, width=OVERSAMPLING
    )
    return mask.reduce(OVERSAMPLING)


def lines(char: str) -> Image.Image:
    mask = empty_cell()
    ends = (0, MIDDLE_Y), (CELL_WIDTH, MIDDLE_Y), (MIDDLE_X, 0), (MIDDLE_X, CELL_HEIGHT)
    for weight, (end_x, end_y) in zip(ARMS[char], ends, strict=True):
        if weight > 0:
            half = weight // 2
            near = (min(MIDDLE_X, end_x) - half, min(MIDDLE_Y, end_y) - half)
            far = (max(MIDDLE_X, end_x) + half, max(MIDDLE_Y, end_y) + half)
            ImageDraw.Draw(mask).rectangle((near, far), FULL_INK)
    return mask


def quarters(char: str) -> Image.Image:
    mask = empty_cell()
    boxes = (
        (0, 0, MIDDLE_X, MIDDLE_Y),
        (MIDDLE_X, 0, CELL_WIDTH, MIDDLE_Y),
        (0, MIDDLE_Y, MIDDLE_X, CELL_HEIGHT),
        (MIDDLE_X, MIDDLE_Y, CELL_WIDTH, CELL_HEIGHT),
    )
    for filled, box in zip(QUARTERS[char], boxes, strict=True):
        if filled == "1":
            mask.paste(FULL_INK, box)
    return mask


def block(char: str) -> Image.Image:
    mask = empty_cell()
    if char in FROM_BELOW:
        height = round(CELL_HEIGHT * (FROM_BELOW.index(char) + 1) / 8)
        mask.paste(FULL_INK, (0, CELL_HEIGHT - height, CELL_WIDTH, CELL_HEIGHT))
    elif char in FROM_THE_LEFT:
        width = round(CELL_WIDTH * (FROM_THE_LEFT.index(char) + 1) / 8)
        mask.paste(FULL_INK, (0, 0, width, CELL_HEIGHT))
    elif char in SHADES:
        ink = round(FULL_INK / 4) * (SHADES.index(char) + 1)
        mask.paste(ink, (0, 0, CELL_WIDTH, CELL_HEIGHT))
    elif char == "▔":
        mask.paste(FULL_INK, (0, 0, CELL_WIDTH, 2))
    elif char == "▕":
        mask.paste(FULL_INK, (CELL_WIDTH - 1, 0, CELL_WIDTH, CELL_HEIGHT))
    return mask


def braille(char: str) -> Image.Image:
    mask = empty_cell()
    for bit, (column, row) in enumerate(BRAILLE_DOTS):
        if ord(char) & (1 << bit):
            left = 1 + column * CELL_WIDTH // 2
            top = 1 + row * CELL_HEIGHT // 4
            mask.paste(FULL_INK, (left, top, left + 2, top + 2))
    return mask
