"""How soon the dashboard is painted in a browser, what it costs when idle, and a report's size."""

import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import dashboard_browser
import scripted
from dashboard_browser import Browser, now_ms
from dashboard_runs import realistic_run, slow_replies, store_of_many
from figures import Figure, Figures, median, merged, take_turns
from growth import LONG_RUN
from idle import WARM_UP_S
from processes import Command, cpu_ms, timed
from replays import stored_run
from rig import Broken, Rig
from scripted import Run
from targets import Row, under

MANY_RUNS = 1000
REPORTED_STEPS = 200
LIVE_EVENTS = 10
# An idle server checks all runs at least every 10 seconds, and the watch must not miss that.
WATCH_S = 20

OVERVIEW = f"The dashboard's overview of {MANY_RUNS:,} runs"
FIRST_SCREEN = f"Its first screen of a run of {LONG_RUN:,} steps"
LIVE_EVENT = "From a live event to its page"
IDLE = f"Its server, idle with {MANY_RUNS:,} runs open"
REPORT = f"The HTML report of {REPORTED_STEPS} steps"

LIMITS = {
    OVERVIEW: Figure(1000),
    FIRST_SCREEN: Figure(1000),
    LIVE_EVENT: Figure(200),
    IDLE: Figure(1, "%"),
    # The largest file that GitHub attaches to a pull request.
    REPORT: Figure(25, "MB"),
}


@dataclass(frozen=True)
class Server:
    pid: int
    origin: str
    token: str

    def address(self, path: str) -> str:
        return f"{self.origin}{path}#{self.token}"


def side_by_side(rig: Rig, binaries: Sequence[Path]) -> list[Figures]:
    with dashboard_browser.started(rig) as browser:
        # This comes first, so that a build without a dashboard fails before the long runs are made.
        live = take_turns([partial(sample_live, rig, browser, it) for it in binaries], rig.repeat)

        stores = [(binary, store_of_many(rig, binary, MANY_RUNS)) for binary in binaries]
        samplers = [partial(sample_overview, rig, browser, *store) for store in stores]
        overviews = take_turns(samplers, rig.repeat)
        idling = [sample_idle(rig, browser, *store) for store in stores]

        long_runs = [stored_run(rig, binary, LONG_RUN) for binary in binaries]
        samplers = [partial(sample_first_screen, rig, browser, run) for run in long_runs]
        first_screens = take_turns(samplers, rig.repeat)
    reports = [sample_report(rig, binary) for binary in binaries]
    return merged(overviews, first_screens, live, idling, reports)


def against_targets(rig: Rig, binary: Path) -> Iterator[Row]:
    [ours] = side_by_side(rig, [binary])
    for work, limit in LIMITS.items():
        yield under(work, ours[work], limit)


def sample_overview(rig: Rig, browser: Browser, binary: Path, store: Path) -> Figures:
    with browser.new_tab() as tab:
        started = now_ms()
        with serving(rig, binary, store) as server:
            tab.visit(server.address("/"))
            painted = tab.await_paint("#tiles", f"of {MANY_RUNS}")
            return {OVERVIEW: Figure(painted - started, cpu=cpu_ms(server.pid))}


def sample_first_screen(rig: Rig, browser: Browser, run: Run) -> Figures:
    with browser.new_tab() as tab:
        started = now_ms()
        with serving(rig, run.binary, run.store) as server:
            tab.visit(server.address(f"/runs/{run.id}"))
            # It cannot show the last step before it has read them all.
            painted = tab.await_paint(f"#step-{LONG_RUN}", "Finished.")
            return {FIRST_SCREEN: Figure(painted - started, cpu=cpu_ms(server.pid))}


def sample_live(rig: Rig, browser: Browser, binary: Path) -> Figures:
    """From the time in the journal of each of a model's replies, until its step shows it."""
    store = rig.folder()
    marks = [f"mark-{number}" for number in range(LIVE_EVENTS)]
    command = scripted.command(rig, binary, slow_replies(marks))
    paused = [*command, "--autonomous", "--paused", "--attended", "--json"]
    with (
        serving(rig, binary, store, "--control") as server,
        running(rig, paused, store),
        browser.new_tab() as tab,
    ):
        tab.visit(server.address("/"))
        tab.await_paint(".row .status", "paused")
        tab.click(".row .goal")
        tab.await_paint("#pace", "Continue")
        tab.click("#pace [value=continue]")
        paints = [tab.await_paint(f"#entry-{step}", it) for step, it in enumerate(marks, start=1)]
        tab.await_paint("#ending", "")

    [folder] = (store / "runs").iterdir()
    events = Run(binary, folder.name, store, folder, took=Figure(0)).events()
    replies = [event["at"] for event in events if event["kind"] == "replied"]
    # The model's last word has no mark.
    delays = [painted - replied for painted, replied in zip(paints, replies[:-1], strict=True)]
    return {LIVE_EVENT: median(map(Figure, delays))}


def sample_idle(rig: Rig, browser: Browser, binary: Path, store: Path) -> Figures:
    with serving(rig, binary, store) as server, browser.new_tab() as tab:
        tab.visit(server.address("/"))
        tab.await_paint("#tiles", f"of {MANY_RUNS}")
        time.sleep(WARM_UP_S)
        cpu_before = cpu_ms(server.pid)
        time.sleep(WATCH_S)
        used_s = (cpu_ms(server.pid) - cpu_before) / 1000
    return {IDLE: Figure(100 * used_s / WATCH_S, "% of a core")}


def sample_report(rig: Rig, binary: Path) -> Figures:
    run = realistic_run(rig, binary, REPORTED_STEPS)
    export: Command = [binary, "export", run.id, "--format", "html"]
    report = timed(export, run.workdir, rig.env(run.store)).output
    return {REPORT: Figure(len(report) / 1e6, "MB")}


@contextmanager
def serving(rig: Rig, binary: Path, store: Path, *options: str) -> Iterator[Server]:
    with running(rig, [binary, "web", "--port", "0", "--no-open", *options], store) as process:
        assert process.stdout
        address = re.search(r"(http://\S+)/#(\w+)", process.stdout.readline())
        if not address:
            raise Broken(f"`{binary} web` printed no address")
        yield Server(process.pid, origin=address[1], token=address[2])


@contextmanager
def running(rig: Rig, command: Command, store: Path) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        command,
        cwd=rig.folder(),
        env=rig.env(store),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()
