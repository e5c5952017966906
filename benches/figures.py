"""Measurements, the targets they are held to, and the table that shows them."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

FRAME_MS = 1000 / 60


@dataclass(frozen=True)
class Figure:
    """One quantity. `cpu` is the processor time behind a wall time, in the same unit."""

    value: float
    unit: str = "ms"
    cpu: float | None = None

    def __str__(self) -> str:
        scale, unit = (1000, "s") if self.unit == "ms" and self.value >= 1000 else (1, self.unit)
        cpu = "" if self.cpu is None else f" ({rounded(self.cpu / scale)})"
        return f"{rounded(self.value / scale)} {unit}{cpu}"


@dataclass(frozen=True)
class Row:
    """One line of the table. `met` is None for a figure that has no target."""

    work: str
    ours: Figure
    beside: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def rounded(number: float) -> str:
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"


def median(figures: Iterable[Figure]) -> Figure:
    samples = list(figures)
    cpu = [sample.cpu for sample in samples if sample.cpu is not None]
    middle = statistics.median(sample.value for sample in samples)
    return Figure(middle, samples[0].unit, statistics.median(cpu) if cpu else None)


def compared(work: str, ours: Figure, name: str, theirs: Figure, target: str = "", met: bool | None = None) -> Row:
    low, high = sorted((ours.value, theirs.value))
    direction = "less" if ours.value < theirs.value else "more"
    ratio = f"{rounded(high / low)}× {direction}" if low > 0 else ""
    return Row(work, ours, f"{name}: {theirs}", ratio, target, met)


def beats(work: str, ours: Figure, name: str, theirs: Figure, factor: float) -> Row:
    return compared(work, ours, name, theirs, f"{factor:g}× less", ours.value * factor <= theirs.value)


def within(work: str, ours: Figure, name: str, theirs: Figure, factor: float) -> Row:
    return compared(work, ours, name, theirs, f"at most {factor:g}×", ours.value <= theirs.value * factor)


def under(work: str, ours: Figure, limit: Figure) -> Row:
    return Row(work, ours, target=f"under {limit}", met=ours.value < limit.value)


def table(rows: Sequence[Row]) -> str:
    verdicts = {True: "met", False: "**missed**", None: ""}
    lines = [["Work", "spinloop-tui", "Beside", "Ratio", "Target", "Result"], ["---"] * 6]
    lines += [[row.work, str(row.ours), row.beside, row.ratio, row.target, verdicts[row.met]] for row in rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
