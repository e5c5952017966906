"""The targets that figures are held to, and the table that shows whether each is met."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from figures import Figure, rounded


@dataclass(frozen=True)
class Row:
    """One line of the table. `met` is None for a figure that has no target."""

    work: str
    ours: Figure
    beside: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def compared(work: str, ours: Figure, name: str, theirs: Figure) -> Row:
    """Our figure beside another, with no target."""
    low, high = sorted((ours.value, theirs.value))
    direction = "less" if ours.value < theirs.value else "more"
    ratio = f"{rounded(high / low)}× {direction}" if low > 0 else ""
    return Row(work, ours, f"{name}: {theirs}", ratio)


def beats(work: str, ours: Figure, name: str, theirs: Figure, factor: float) -> Row:
    """Ours has to be this many times less than theirs."""
    row = compared(work, ours, name, theirs)
    return replace(row, target=f"{factor:g}× less", met=ours.value * factor <= theirs.value)


def within(work: str, ours: Figure, name: str, theirs: Figure, factor: float) -> Row:
    """Ours may be at most this many times theirs."""
    row = compared(work, ours, name, theirs)
    return replace(row, target=f"at most {factor:g}×", met=ours.value <= theirs.value * factor)


def under(work: str, ours: Figure, limit: Figure) -> Row:
    return Row(work, ours, target=f"under {limit}", met=ours.value < limit.value)


def table(rows: Sequence[Row]) -> str:
    results = {True: "met", False: "**missed**", None: ""}
    return markdown(
        ["Work", "spinloop-tui", "Beside", "Ratio", "Target", "Result"],
        [
            [row.work, str(row.ours), row.beside, row.ratio, row.target, results[row.met]]
            for row in rows
        ],
    )


def markdown(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
