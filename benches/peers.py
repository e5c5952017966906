"""The Python agent libraries that we measure beside, each in an environment of its own."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from processes import Command
from rig import say

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Peer:
    # Names its loop in peer_loops.py and its file in pins/.
    key: str
    package: str

    def python(self, cache: Path) -> Path:
        return cache / "venvs" / self.key / "bin" / "python"

    def loop(self, cache: Path) -> Command:
        """The command that runs its loop. `-P` keeps our modules from hiding any of its own."""
        return [self.python(cache), "-P", HERE / "peer_loops.py", self.key]

    def install(self, cache: Path) -> None:
        """Installs its pinned versions, unless the cache has them."""
        pins = HERE / "pins" / f"{self.key}.txt"
        environment = cache / "venvs" / self.key
        receipt = environment / "pins.txt"
        if receipt.exists() and receipt.read_text() == pins.read_text():
            return
        say(f"installing {self.package}")
        subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
        pip: Command = [self.python(cache), "-m", "pip", "install", "--quiet", "-r", pins]
        subprocess.run(pip, stdout=sys.stderr, check=True)
        receipt.write_text(pins.read_text())


MINI = Peer("mini", "mini-swe-agent")
# The fastest comes first, because its time sets how long the others may take.
ALL = (
    Peer("langchain", "langchain"),
    Peer("openai_agents", "openai-agents"),
    Peer("pydantic_ai", "pydantic-ai"),
    Peer("smolagents", "smolagents"),
    MINI,
)
