"""mini-swe-agent, with the prompts that it ships, and its shell in its own Bubblewrap sandbox."""

import json
import os
import sys
from pathlib import Path

from peers import MINI
from processes import Command
from rig import Json
from solving.attempt import Attempt
from solving.server import PATIENCE_SECONDS
from solving.workdir import RUNNER, TEST_SECONDS, folder_of

AGENT = Path(__file__).with_name("mini_agent.py")
SYSTEM_FOLDERS = ("/usr", "/bin", "/lib", "/lib64", "/etc")
# Its prompt asks for a fence of its own, but a small model often writes a usual one.
ANY_SHELL_BLOCK = r"```(?:mswea_bash_command|bash|sh)\s*\n(.*?)\n```"


def work(attempt: Attempt) -> None:
    model: Json = {
        "model_name": attempt.litellm_model(),
        "model_kwargs": {"api_base": attempt.meter.address, "timeout": PATIENCE_SECONDS},
        "cost_tracking": "ignore_errors",
    }
    shipped = "mini.yaml"
    if not attempt.meter.server.calls_tools():
        shipped = "mini_textbased.yaml"
        model |= {"model_class": "litellm_textbased", "action_regex": ANY_SHELL_BLOCK}
    settings = {
        "model": model,
        "agent": {
            "step_limit": attempt.meter.limits.replies,
            "cost_limit": 0,
            # By default it would give up after three, with replies left.
            "max_consecutive_format_errors": 0,
        },
        "environment": {
            "cwd": str(attempt.workdir.path),
            "timeout": TEST_SECONDS,
            "executable": str(folder_of("bwrap") / "bwrap"),
            "wrapper_args": sandbox(attempt),
        },
    }
    task = f"{attempt.task.goal}\n\nRun the tests with `{attempt.task.tests.brief}`."
    command: Command = [
        *attempt.python_of(MINI),
        AGENT,
        shipped,
        json.dumps(settings),
        task,
    ]
    attempt.run(command, attempt.litellm_env() | {"MSWEA_SILENT_STARTUP": "1"})


def sandbox(attempt: Attempt) -> list[str]:
    """The model's commands get no network, and see only the project and the test runners."""
    env = attempt.workdir.env
    readable = [*SYSTEM_FOLDERS, sys.base_prefix, env["RUSTUP_HOME"]]
    readable += [str(RUNNER.python(attempt.cache).parent.parent), *env["PATH"].split(os.pathsep)]
    arguments = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    arguments += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--dir", env["HOME"]]
    for folder in dict.fromkeys(readable):
        arguments += ["--ro-bind-try", folder, folder]
    return arguments
