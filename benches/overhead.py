"""The loop's own cost beside five Python agent libraries, all against one mock model."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from figures import Figure, Row, beats, median
from rig import Broken, Command, Json, Rig, say

# The harness's name for each peer, and its name on PyPI.
PEERS = {
    "langchain": "langchain",
    "openai_agents": "openai-agents",
    "pydantic_ai": "pydantic-ai",
    "smolagents": "smolagents",
    "mini": "mini-swe-agent",
}
STEPS, EARLY_STEPS = 500, 50
# A peer is stopped at this multiple of the fastest one's time. Its steps only get slower and its
# peak only grows, so the figures it has by then flatter it, and never us.
PATIENCE = 2
# The work, the harness's keys for its value and its processor time, the steps of a repeat, and the factor to beat.
# Memory hardly varies, so it is not worth a repeat.
MEASURES = [
    ("Start to first request", "first_request_ms", "first_request_cpu_ms", EARLY_STEPS, 30),
    ("Overhead of a step, steps 1–50", "gap_first_50_ms", "cpu_first_50_ms", EARLY_STEPS, 10),
    ("The same, steps 451–500", "gap_last_50_ms", "cpu_last_50_ms", STEPS, 20),
    ("Peak memory over 500 steps", "rss_mib", "", 0, 3),
]


def python_of(cache: Path, peer: str) -> Path:
    return cache / "venvs" / peer / "bin" / "python"


def install(harness: Path, cache: Path, peer: str) -> None:
    """Give a peer a virtual environment with its pinned versions, unless it has one."""
    pins, python = harness / "pins" / f"{peer}.txt", python_of(cache, peer)
    installed = python.parents[1] / "pins.txt"
    if installed.exists() and installed.read_text() == pins.read_text():
        return
    say(f"installing {PEERS[peer]}")
    subprocess.run([sys.executable, "-m", "venv", "--clear", installed.parent], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", pins], stdout=sys.stderr, check=True)
    installed.write_text(pins.read_text())


def drive(rig: Rig, command: Command, steps: int, status: int, stop_s: float | None = None) -> Json:
    limit = [] if stop_s is None else [f"--timeout={stop_s}"]
    report = rig.ask_harness("bench.py", [f"--mock=--steps {steps}", *limit, "--", *command], rig.env())
    sizes = [request["bytes"] for request in report["requests"]]
    finished = report["exit"] == status and len(sizes) == steps + 1
    stopped = stop_s is not None and report["wall_s"] > stop_s and len(sizes) > EARLY_STEPS
    if not (finished or stopped):
        raise Broken(f"{command[0]} exited with {report['exit']} after {len(sizes)} requests: {report['output']}")
    if sizes != sorted(sizes):
        raise Broken(f"{command[0]} did not send its history whole")
    return report


def drive_peer(rig: Rig, peer: str, steps: int, *options: str | Path, stop_s: float | None = None) -> Json:
    return drive(rig, [python_of(rig.cache, peer), rig.harness / "peers.py", peer, *options], steps, 0, stop_s)


def drive_ours(rig: Rig) -> Json:
    options = ["-m", "litellm:gpt-4o", "--max-steps", "600", "--context", "1000000", "--json"]
    return drive(rig, [rig.binary, "run", "Read.", *options], STEPS, status=1)


def figure(reports: list[Json], key: str, cpu_key: str) -> Figure:
    return median(Figure(report[key], "ms" if cpu_key else "MiB", report.get(cpu_key)) for report in reports)


def measure(rig: Rig) -> Iterator[Row]:
    """Every peer runs once, and only the best at each measure runs again."""
    reports: dict[str, list[Json]] = {}
    for peer, name in PEERS.items():
        stop_s = min((runs[0]["wall_s"] * PATIENCE for runs in reports.values()), default=None)
        reports[peer] = [drive_peer(rig, peer, STEPS, stop_s=stop_s)]
        figures = ", ".join(str(figure(reports[peer], key, cpu)) for _, key, cpu, _, _ in MEASURES)
        say(f"  {name}, {len(reports[peer][0]['requests']) - 1} steps: {figures}")
    best = {key: min((runs[0][key], peer) for peer, runs in reports.items())[1] for _, key, *_ in MEASURES}
    again: dict[str, int] = {}
    for _, key, _, steps, _ in MEASURES:
        if steps:
            again[best[key]] = max(steps, again.get(best[key], 0))

    ours = [drive_ours(rig)]
    for _ in range(rig.repeat - 1):
        for peer, steps in again.items():
            reports[peer].append(drive_peer(rig, peer, steps))
        ours.append(drive_ours(rig))
    for work, key, cpu, _, factor in MEASURES:
        yield beats(work, figure(ours, key, cpu), PEERS[best[key]], figure(reports[best[key]], key, cpu), factor)
