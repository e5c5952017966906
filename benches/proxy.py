"""What `watch` adds to a model call, and whether its memory grows with their number.

This process is both the client and the provider. The watched command only hands over the proxy's
address, and waits.
"""

import contextlib
import functools
import http.client
import json
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import mock_model
import targets
from client import PAYLOAD
from figures import Figure, Figures, take_turns
from processes import peak_memory_mib
from rig import Broken, Json, Rig

ADDED = "What `watch` adds to the first byte of a 1 MB request"
ADDED_WITH_A_BUDGET = "The same with a budget, which rewrites the request"
FEW_CALLS = 1000
MANY_CALLS = 10_000
MEMORY_AFTER_FEW = f"Its peak memory after {FEW_CALLS:,} calls"
MEMORY_AFTER_MANY = f"Its peak memory after {MANY_CALLS:,} calls"

TIMED_CALLS = 40
# With the 2 KB that each result has, this many exchanges make a request of 1 MB.
EXCHANGES_IN_A_MEGABYTE = 440
EXCHANGES_FOR_MEMORY = 50
# An agent runs its tool between two calls, and the last step is written meanwhile.
TOOL_TIME_S = 0.02


def against_targets(rig: Rig, binary: Path) -> Iterator[targets.Row]:
    [figures] = side_by_side(rig, [binary])
    for work in (ADDED, ADDED_WITH_A_BUDGET):
        yield targets.under(work, figures[work], Figure(5))
    many, few = figures[MEMORY_AFTER_MANY], figures[MEMORY_AFTER_FEW]
    yield targets.within(MEMORY_AFTER_MANY, many, f"{FEW_CALLS:,} calls", few, 1.25)


def side_by_side(rig: Rig, binaries: Sequence[Path]) -> list[Figures]:
    def sampler_of(binary: Path) -> Figures:
        return {
            ADDED: added_time(rig, binary, []),
            ADDED_WITH_A_BUDGET: added_time(rig, binary, ["--budget", "1000"]),
        }

    times = take_turns([functools.partial(sampler_of, binary) for binary in binaries], rig.repeat)
    return [figures | memory(rig, binary) for figures, binary in zip(times, binaries, strict=True)]


def added_time(rig: Rig, binary: Path, flags: list[str]) -> Figure:
    """The same requests go straight to the provider and through the proxy, in turn."""
    with provider() as direct_url, watch(rig, binary, direct_url, flags) as (proxy_url, _):
        direct, proxied = Caller(direct_url), Caller(proxy_url)
        differences = []
        for call in range(TIMED_CALLS):
            body = request(first=0, count=EXCHANGES_IN_A_MEGABYTE + call)
            time.sleep(TOOL_TIME_S)
            differences.append(proxied.time_to_first_byte(body))
            time.sleep(TOOL_TIME_S)
            differences[-1] -= direct.time_to_first_byte(body)
    return Figure(statistics.median(differences))


def memory(rig: Rig, binary: Path) -> Figures:
    """Each request has the newest exchanges, so their size stays the same."""
    figures = {}
    with provider() as direct_url, watch(rig, binary, direct_url, []) as (proxy_url, pid):
        caller = Caller(proxy_url)
        for call in range(1, MANY_CALLS + 1):
            caller.time_to_first_byte(request(first=call, count=EXCHANGES_FOR_MEMORY))
            if call == FEW_CALLS:
                figures[MEMORY_AFTER_FEW] = Figure(peak_memory_mib(pid), "MiB")
        figures[MEMORY_AFTER_MANY] = Figure(peak_memory_mib(pid), "MiB")
    return figures


def request(first: int, count: int) -> bytes:
    messages: list[Json] = [{"role": "user", "content": "Read every file."}]
    for number in range(first, first + count):
        messages.append(call_of_a_tool(f"payloads/{number}.txt"))
        messages.append({"role": "tool", "tool_call_id": "call", "content": PAYLOAD})
    tools = [{"type": "function", "function": {"name": "read_file"}}]
    return json.dumps({"model": "m", "stream": True, "messages": messages, "tools": tools}).encode()


def call_of_a_tool(path: str) -> Json:
    function = {"name": "read_file", "arguments": json.dumps({"path": path})}
    call = {"id": "call", "type": "function", "function": function}
    return {"role": "assistant", "content": "Next.", "tool_calls": [call]}


class Caller:
    """A client that keeps its connection, as the agents do."""

    def __init__(self, base_url: str) -> None:
        self.url = urlsplit(base_url)
        self.connection = http.client.HTTPConnection(self.url.netloc)

    def time_to_first_byte(self, body: bytes) -> float:
        """In milliseconds, up to the first byte of the reply's body."""
        started = time.monotonic()
        self.connection.request("POST", f"{self.url.path}/chat/completions", body)
        response = self.connection.getresponse()
        reply = response.read(1)
        elapsed = time.monotonic() - started
        reply += response.read()
        if b"[DONE]" not in reply:
            raise Broken(f"the reply was {reply[:300]!r}")
        return elapsed * 1000


class InstantProvider(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    reply = mock_model.streamed_reply({}, call_of_a_tool("payload.txt"))

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(self.reply)


@contextlib.contextmanager
def provider() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), InstantProvider) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


@contextlib.contextmanager
def watch(rig: Rig, binary: Path, upstream: str, flags: list[str]) -> Iterator[tuple[str, int]]:
    """The proxy's address, and its process. Its folder is empty, so a checkpoint takes no time."""
    agent = ["sh", "-c", "echo $OPENAI_BASE_URL; cat"]
    with subprocess.Popen(
        [binary, "watch", "--price", "1,1", *flags, "--", *agent],
        cwd=rig.folder(),
        env=rig.env() | {"OPENAI_BASE_URL": upstream},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        assert process.stdout
        address = process.stdout.readline().strip()
        if not address:
            raise Broken(f"{binary} did not start `watch`")
        yield address, process.pid
