"""The table of `--against`: each figure of one binary beside the same figure of another."""

from figures import Figure, Figures
from targets import markdown

# A figure counts as worse above this ratio. Smaller differences come and go between runs.
TOLERANCE = 1.10


def table(ours: Figures, theirs: Figures) -> str:
    return markdown(
        ["Work", "This binary", "The other", "Ratio", "Noise", "Result"],
        [row(work, ours[work], theirs[work]) for work in ours],
    )


def row(work: str, ours: Figure, theirs: Figure) -> list[str]:
    ratio = f"{ours.value / theirs.value:.2f}" if theirs.value > 0 else ""
    noises = [figure.noise for figure in (ours, theirs) if figure.noise is not None]
    noise = f"{max(noises):.0%}" if noises else "one sample"
    result = "**worse**" if ours.value > theirs.value * TOLERANCE else ""
    return [work, str(ours), str(theirs), ratio, noise, result]
