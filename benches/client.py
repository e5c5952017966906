"""Runs an agent loop against mock_model.py, and records what it cost, whoever the client is."""

import contextlib
import json
import os
import select
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import mock_model
from processes import Command, cpu_ms, peak_memory_mib
from rig import Broken, Rig

# The 2 KB that every tool call returns.
PAYLOAD = "".join(
    f"{line:02} the quick brown fox jumps over the lazy dog again and again.\n"
    for line in range(32)
)
# The slowest peer needs about two minutes, so only a client that hangs runs into this.
GIVE_UP_S = 600
# The peak memory can only be read while the client lives.
MEMORY_POLL_S = 0.02


@dataclass
class Request:
    """One request, as the mock saw it."""

    at: float
    gap_ms: float
    size: int
    # The client's processor time so far. It is None if the client had exited by then.
    cpu_ms: float | None = None


@dataclass(frozen=True)
class Session:
    """One client's life, from its start to its exit."""

    started_at: float
    seconds: float
    peak_memory_mib: float
    requests: list[Request]


def drive(
    rig: Rig, command: Command, steps: int, status: int = 0, stop_after_s: float | None = None
) -> Session:
    """The client has to take every step and exit with this status, unless it is stopped first."""
    log = rig.folder() / "output"
    folder = payload_folder(rig)
    with ThreadPoolExecutor() as pool, mock(steps) as records, log.open("wb") as output:
        env = rig.env() | model_settings(url=records.readline().strip())
        started_at = time.monotonic()
        client = subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        reading = pool.submit(read_requests, records, client.pid)
        peak = await_exit(client, deadline=started_at + (stop_after_s or GIVE_UP_S))
        seconds = time.monotonic() - started_at
    requests = reading.result()

    finished = client.returncode == status and len(requests) == steps + 1
    stopped = stop_after_s is not None and seconds > stop_after_s
    if not (finished or stopped):
        ending = f"exited with {client.returncode} after {len(requests)} requests"
        raise Broken(f"{command[0]} {ending}: {log.read_text(errors='replace')[-1500:]}")
    sizes = [request.size for request in requests]
    if sizes != sorted(sizes):
        raise Broken(f"{command[0]} did not send its history whole")
    return Session(started_at, seconds, peak, requests)


@contextlib.contextmanager
def mock(steps: int) -> Iterator[IO[str]]:
    """The mock's output, which ends with the block. It is a process, to have a clock of its own."""
    command = [sys.executable, mock_model.__file__, str(steps)]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert server.stdout
    try:
        yield server.stdout
    finally:
        server.terminate()
        server.wait()


def payload_folder(rig: Rig) -> Path:
    folder = rig.folder()
    (folder / "payload.txt").write_text(PAYLOAD)
    (folder / "payloads").mkdir()
    for number in range(mock_model.PAYLOAD_FILES):
        (folder / "payloads" / f"{number}.txt").write_text(PAYLOAD)
    return folder


def model_settings(url: str) -> dict[str, str]:
    return {
        "OPENAI_BASE_URL": url,
        "OPENAI_API_KEY": "dummy",
        "LITELLM_PROXY_API_BASE": url,
        "LITELLM_PROXY_API_KEY": "dummy",
        # Without this, importing litellm downloads a list of prices.
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }


def read_requests(records: Iterable[str], pid: int) -> list[Request]:
    requests = []
    for record in records:
        request = Request(**json.loads(record))
        # The client may have exited straight after its last request.
        with contextlib.suppress(OSError):
            request.cpu_ms = cpu_ms(pid)
        requests.append(request)
    return requests


def await_exit(client: subprocess.Popen[bytes], deadline: float) -> float:
    """Kills the client at the deadline, and returns its peak memory in MiB."""
    peak = 0.0
    exit_signal = os.pidfd_open(client.pid)
    while not select.select([exit_signal], [], [], MEMORY_POLL_S)[0]:
        peak = max(peak, peak_memory_mib(client.pid))
        if time.monotonic() > deadline:
            client.kill()
            break
    os.close(exit_signal)
    client.wait()
    return peak
