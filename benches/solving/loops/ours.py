"""Our loop with its defaults, as it is run with nobody attending, alone and in a race."""

from pathlib import Path

from processes import Command
from solving.attempt import Attempt


def work(binary: Path, attempt: Attempt) -> None:
    steps = f"--max-steps={attempt.meter.limits.replies}"
    attempt.run([binary, "run", *options(attempt), steps], environment(attempt))


def race(binary: Path, attempt: Attempt) -> None:
    """Gives each of the replies to a branch of its own, and applies the winner."""
    terms = [f"--attempts={attempt.meter.limits.replies}", "--jobs=1", "--max-steps=1"]
    attempt.run([binary, "race", *options(attempt), *terms], environment(attempt))
    # A race without a winner is refused, and the files stay as they were.
    for record in (attempt.folder / "store" / "races").iterdir():
        attempt.run([binary, "apply", record.name], environment(attempt))


def options(attempt: Attempt) -> Command:
    meter = attempt.meter
    provider = "ollama" if meter.server.is_ollama else "openai"
    return [
        attempt.task.goal,
        f"--model={provider}:{meter.server.model}",
        f"--verify={attempt.task.tests.command}",
        f"--context={meter.limits.window}",
        "--autonomous",
        "--headless",
    ]


def environment(attempt: Attempt) -> dict[str, str]:
    return {
        "OLLAMA_HOST": attempt.meter.address,
        "OPENAI_BASE_URL": attempt.meter.address,
        "OPENAI_API_KEY": "dummy",
        # Kept, so that a run of the tuning half can be replayed.
        "SPINLOOP_HOME": str(attempt.folder / "store"),
    }
