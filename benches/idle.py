"""The processor time of screens on which nothing happens."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import scripted
import terminal
from figures import Figure, Figures, take_turns
from processes import Command
from replays import SHORT_RUN, stored_run
from rig import Rig
from targets import Row, under

# The work of opening has to be over before the watch begins.
WARM_UP_S = 2
WATCH_S = 5


def side_by_side(rig: Rig, binaries: Sequence[Path]) -> list[Figures]:
    # A sample is mostly waiting, so two are enough to show how noisy it is.
    rounds = min(rig.repeat, 2)
    return take_turns([partial(sample, rig, binary) for binary in binaries], rounds)


def against_targets(rig: Rig, binary: Path) -> Iterator[Row]:
    for work, share in sample(rig, binary).items():
        yield under(work, share, Figure(1, "%"))


def sample(rig: Rig, binary: Path) -> Figures:
    """Idle screens do not compete for a core, so all are watched at once."""
    run = stored_run(rig, binary, SHORT_RUN)
    paused = [*scripted.command(rig, binary, [scripted.call("list_dir", path=".")]), "--paused"]
    with empty_ollama() as address, ThreadPoolExecutor() as pool:
        env = rig.env(run.store) | {"OLLAMA_HOST": address}
        watches = {
            "Idle in the picker": pool.submit(watch, rig, env, [binary], "Which"),
            "Idle in a replay": pool.submit(
                watch, rig, env, [binary, "replay", run.id], "Timeline"
            ),
            "A paused run": pool.submit(watch, rig, env, paused, "paused"),
        }
        return {work: watching.result() for work, watching in watches.items()}


def watch(rig: Rig, env: dict[str, str], command: Command, first_text: str) -> Figure:
    with terminal.opened(command, rig.folder(), env) as screen:
        screen.read_until(first_text.encode())
        screen.watch(WARM_UP_S)
        return screen.watch(WATCH_S)


@contextmanager
def empty_ollama() -> Iterator[str]:
    """The address of a server without models, so that the picker never asks a real one."""
    with HTTPServer(("127.0.0.1", 0), NoModels) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class NoModels(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"models": []}')

    def log_message(self, format: str, *args: object) -> None:
        """Keeps the requests out of the benchmark's progress."""
