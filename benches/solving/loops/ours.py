"""Our loop with its defaults, as it is run with nobody attending."""

from pathlib import Path

from processes import Command
from solving.attempt import Attempt


def work(binary: Path, attempt: Attempt) -> None:
    meter = attempt.meter
    provider = "ollama" if meter.server.is_ollama else "openai"
    command: Command = [
        binary,
        "run",
        attempt.task.goal,
        f"--model={provider}:{meter.server.model}",
        f"--verify={attempt.task.tests.command}",
        f"--context={meter.limits.window}",
        f"--max-steps={meter.limits.replies}",
        "--autonomous",
        "--headless",
    ]
    env = {
        "OLLAMA_HOST": meter.address,
        "OPENAI_BASE_URL": meter.address,
        "OPENAI_API_KEY": "dummy",
        # Kept, so that a run of the tuning half can be replayed.
        "SPINLOOP_HOME": str(attempt.folder / "store"),
    }
    attempt.run(command, env)
