"""What a loop is given for one task."""

import contextlib
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from peers import Peer
from processes import Command
from solving.meter import Meter
from solving.task import Task
from solving.workdir import Workdir

# The time to tidy up that a loop gets after the meter has refused it a reply.
GRACE_SECONDS = 10


@dataclass(frozen=True)
class Attempt:
    task: Task
    workdir: Workdir
    meter: Meter
    cache: Path
    # Outside the workdir. It is kept, with the transcript and what the loop printed.
    folder: Path

    def run(self, command: Command, env: Mapping[str, str]) -> None:
        """Runs a loop's program until it ends, or asks for one reply too many."""
        with (
            (self.folder / "output.log").open("ab") as output,
            self.workdir.running(command, env, output) as process,
        ):
            while process.poll() is None and not self.meter.overdrawn.wait(0.2):
                pass
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_SECONDS)

    def python_of(self, peer: Peer) -> Command:
        """`-I` keeps the project's modules, which are on PYTHONPATH, from hiding the peer's."""
        return [peer.python(self.cache), "-I"]

    def named_files(self) -> list[str]:
        return self.task.named_files(self.workdir.source())

    def litellm_model(self) -> str:
        """The model's name for LiteLLM, through which both aider and mini-swe-agent call it."""
        server = self.meter.server
        return f"ollama_chat/{server.model}" if server.is_ollama else f"openai/{server.model}"

    def litellm_env(self) -> dict[str, str]:
        return {
            "OLLAMA_API_BASE": self.meter.address,
            "OPENAI_API_BASE": self.meter.address,
            "OPENAI_API_KEY": "dummy",
            # It would otherwise download a table of prices, and tokenizers.
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "HF_HUB_OFFLINE": "1",
        }
