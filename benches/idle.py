"""The processor time of screens on which nothing happens."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import scale
from figures import Figure, Row, under
from rig import Command, Rig, call


class EmptyOllama(BaseHTTPRequestHandler):
    """Answers the picker, so that it never asks a real server."""

    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"models": []}')

    def log_message(self, format: str, *args: object) -> None:
        pass


def measure(rig: Rig) -> Iterator[Row]:
    run = scale.stored(rig, scale.SHORT)
    screens: dict[str, tuple[str, Command]] = {
        "Idle in the picker": ("Which", [rig.binary]),
        "Idle in a replay": ("Timeline", [rig.binary, "replay", run.id]),
        "A paused run": ("paused", [*rig.scripted([call("list_dir", path=".")]), "--paused"]),
    }
    with HTTPServer(("127.0.0.1", 0), EmptyOllama) as ollama, ThreadPoolExecutor() as pool:
        threading.Thread(target=ollama.serve_forever, daemon=True).start()
        env = rig.env(run.home) | {"OLLAMA_HOST": f"127.0.0.1:{ollama.server_port}"}
        watched = {
            work: pool.submit(rig.ask_harness, "viewer_cost.py", [text, *command], env)
            for work, (text, command) in screens.items()
        }
        try:
            for work, report in watched.items():
                yield under(work, Figure(report.result()["idle_cpu_percent"], "% of a core"), Figure(1, "%"))
        finally:
            ollama.shutdown()
