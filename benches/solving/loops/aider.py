"""aider, set up as its manual advises for an unknown model, and used as a person would.

The person adds the files that the goal names and pastes the failure. aider runs the tests after
each edit and tries three more times. If it then ends red with replies left, it is started again.
"""

import json
from pathlib import Path

from peers import Peer
from processes import Command
from solving.attempt import Attempt
from solving.server import PATIENCE_SECONDS

AIDER = Peer("aider", "aider-chat")
BYTES_IN_A_TOKEN = 4

UNATTENDED = (
    "--yes-always",
    "--no-pretty",
    "--no-fancy-input",
    "--no-gitignore",
    "--no-analytics",
    "--no-check-update",
    "--no-show-release-notes",
    "--no-show-model-warnings",
    "--no-detect-urls",
    "--no-suggest-shell-commands",
    f"--timeout={PATIENCE_SECONDS}",
)
# Commit messages and summaries of the chat would each cost it a reply.
THRIFTY = ("--no-auto-commits", "--no-dirty-commits", "--max-chat-history-tokens=1000000")


def work(attempt: Attempt) -> None:
    tests = attempt.task.tests.brief
    named = attempt.named_files()
    command: Command = [
        *attempt.python_of(AIDER),
        "-m",
        "aider",
        f"--model={attempt.litellm_model()}",
        f"--model-metadata-file={describe_model(attempt)}",
        f"--aiderignore={hide_tests(attempt)}",
        f"--test-cmd={tests}",
        "--auto-test",
        *UNATTENDED,
        *THRIFTY,
        *suited_options(attempt, named),
        *named,
    ]
    while attempt.meter.replies_left() > 0:
        run = attempt.workdir.test(tests)
        if run.green:
            return
        requests = attempt.meter.requests()
        message = f"{attempt.task.goal}\n\nThe output of `{tests}`:\n\n{run.output}"
        attempt.run([*command, f"--message={message}"], attempt.litellm_env())
        if attempt.meter.requests() == requests:
            return


def suited_options(attempt: Attempt, named: list[str]) -> list[str]:
    if not named:
        return []
    # The map of the repository distracts a weak model, and is not needed to find these files.
    options = ["--map-tokens=0"]
    size = sum((attempt.workdir.path / path).stat().st_size for path in named)
    if size > attempt.meter.limits.reply_cap * BYTES_IN_A_TOKEN:
        # It asks an unknown model for whole files, but no reply could hold these.
        options.append("--edit-format=diff")
    return options


def describe_model(attempt: Attempt) -> Path:
    limits = attempt.meter.limits
    model = attempt.litellm_model()
    facts = {
        "max_input_tokens": limits.window,
        "max_output_tokens": limits.reply_cap,
        "input_cost_per_token": 0,
        "output_cost_per_token": 0,
        "litellm_provider": model.partition("/")[0],
        "mode": "chat",
    }
    path = attempt.folder / "model.json"
    path.write_text(json.dumps({model: facts}))
    return path


def hide_tests(attempt: Attempt) -> Path:
    """It would add each test file that a failure names, and a small model would then edit that."""
    path = attempt.folder / "aiderignore"
    path.write_text("test*\n")
    return path
