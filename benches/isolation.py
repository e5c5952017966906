"""What a container or the sandbox adds to a command, and to the start of a run."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import scripted
from figures import Figure, Figures, median, take_turns
from processes import timed
from rig import Broken, Rig
from targets import Row, compared, within

IMAGE = "busybox"
COMMANDS = 20
# Prints something, so that its output has to be carried out too.
COMMAND = "echo done"

A_COMMAND = "A command"
A_START = "A run without a step"
# A start takes a few milliseconds, so it needs many samples.
STARTS = 20


@dataclass(frozen=True)
class EngineRig(Rig):
    """Its runs can reach the caller's Docker engine."""

    def env(self, store: Path | None = None) -> dict[str, str]:
        docker = shutil.which("docker")
        if docker is None:
            raise Broken("there is no `docker` on PATH")
        env = super().env(store) | {"PATH": f"{Path(docker).parent}:{os.defpath}"}
        if "DOCKER_HOST" in os.environ:
            env["DOCKER_HOST"] = os.environ["DOCKER_HOST"]
        return env


def side_by_side(rig: Rig, binaries: Sequence[Path]) -> list[Figures]:
    def sample(binary: Path) -> Figures:
        return {
            A_START: start(rig, binary),
            "The same with --autonomous": start(rig, binary, "--autonomous"),
            "A confined command": command(rig, binary),
        }

    return take_turns([partial(sample, binary) for binary in binaries], rig.repeat)


def against_targets(rig: Rig, binary: Path) -> Iterator[Row]:
    confined, unconfined = take_turns(
        [
            lambda: {A_COMMAND: command(rig, binary)},
            lambda: {A_COMMAND: command(rig, binary, "--sandbox", "off")},
        ],
        rig.repeat,
    )
    yield compared(
        "A command under bubblewrap", confined[A_COMMAND], "unconfined", unconfined[A_COMMAND]
    )

    engine = EngineRig(rig.cache, rig.scratch, rig.repeat)
    with bare_container(engine) as name:
        ours, bare = take_turns(
            [
                lambda: {A_COMMAND: command(engine, binary, "--container", IMAGE)},
                lambda: {A_COMMAND: bare_exec(engine, name)},
            ],
            rig.repeat,
        )
    yield within("A command in a container", ours[A_COMMAND], "docker exec", bare[A_COMMAND], 1.3)
    opening = [
        scripted.play(engine, binary, [], "--container", IMAGE).took for _ in range(rig.repeat)
    ]
    yield Row("Opening and removing a run's container", Figure(median(opening).value))


def start(rig: Rig, binary: Path, *options: str) -> Figure:
    return median(scripted.play(rig, binary, [], *options).took for _ in range(STARTS))


def command(rig: Rig, binary: Path, *options: str) -> Figure:
    """The mean of whole `shell` steps, with their checkpoints, by the journal's clock."""
    replies = [scripted.call("shell", command=COMMAND)] * COMMANDS
    run = scripted.play(rig, binary, replies, "--autonomous", *options)
    starts = [event["at"] for event in run.events() if event["kind"] == "step_started"]
    return Figure((starts[-1] - starts[0]) / (len(starts) - 1))


def bare_exec(rig: Rig, name: str) -> Figure:
    folder, env = rig.folder(), rig.env()
    exec_ = ["docker", "exec", name, "/bin/sh", "-c", COMMAND]
    return Figure(sum(timed(exec_, folder, env).took.value for _ in range(COMMANDS)) / COMMANDS)


@contextmanager
def bare_container(rig: Rig) -> Iterator[str]:
    options = ["--detach", "--rm", "--pull=never", "--network=none"]
    started = timed(["docker", "run", *options, IMAGE, "sleep", "3600"], rig.folder(), rig.env())
    name = started.output.decode().strip()
    try:
        yield name
    finally:
        timed(["docker", "rm", "--force", name], rig.folder(), rig.env())
