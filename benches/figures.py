"""Measurements, and how several samples become one figure."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One quantity, of which less is better."""

    value: float
    unit: str = "ms"
    # The processor time behind a wall time, in the same unit.
    cpu: float | None = None
    # For a median, the width of the middle half of its samples, as a share of the median.
    noise: float | None = None

    def __str__(self) -> str:
        scale, unit = 1, self.unit
        if self.unit == "ms" and self.value >= 1000:
            scale, unit = 1000, "s"
        text = f"{rounded(self.value / scale)} {unit}"
        if self.cpu is None:
            return text
        return f"{text} ({rounded(self.cpu / scale)})"


# The figures of one program, by the title of the work that each measures.
Figures = dict[str, Figure]
# Does some work once, and gives its figures.
Sampler = Callable[[], Figures]


def take_turns(samplers: Sequence[Sampler], rounds: int) -> list[Figures]:
    """The medians of each sampler, after each has run once in every round.

    A shared machine's speed drifts, so only figures that were taken in turn can be compared.
    """
    samples: list[list[Figures]] = [[] for _ in samplers]
    order = list(range(len(samplers)))
    for _ in range(rounds):
        for index in order:
            samples[index].append(samplers[index]())
        # Whoever goes first may warm a cache for the rest, so that must not always be the same.
        order.reverse()
    return [medians(taken) for taken in samples]


def medians(samples: Sequence[Figures]) -> Figures:
    return {work: median(sample[work] for sample in samples) for work in samples[0]}


def median(figures: Iterable[Figure]) -> Figure:
    samples = list(figures)
    values = [sample.value for sample in samples]
    cpu_times = [sample.cpu for sample in samples if sample.cpu is not None]
    cpu = statistics.median(cpu_times) if cpu_times else None
    return Figure(statistics.median(values), samples[0].unit, cpu, noise(values))


def noise(values: Sequence[float]) -> float | None:
    if len(values) < 2:
        return None
    lower, middle, upper = statistics.quantiles(values, n=4, method="inclusive")
    return (upper - lower) / middle if middle > 0 else None


def merged(*measurements: Sequence[Figures]) -> list[Figures]:
    """Joins measurements of the same programs, so that each program has all of its figures."""
    joined: list[Figures] = [{} for _ in measurements[0]]
    for measurement in measurements:
        for figures, more in zip(joined, measurement, strict=True):
            figures.update(more)
    return joined


def rounded(number: float) -> str:
    """About three digits, which is more than a repeat would confirm."""
    if number >= 100:
        return f"{number:,.0f}"
    if number >= 10:
        return f"{number:.1f}"
    return f"{number:.2f}"
