"""The time and the memory that another process takes, as Linux accounts for them."""

import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from figures import Figure
from rig import Broken

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Finished:
    output: bytes
    took: Figure


def timed(command: Command, folder: Path, env: Mapping[str, str], status: int = 0) -> Finished:
    """Runs a command, which has to exit with this status."""
    # A file, so that the command never waits for this process to read.
    with tempfile.TemporaryFile() as output:
        cpu_before = children_cpu_ms()
        started = time.monotonic()
        done = subprocess.run(
            command,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            check=False,
        )
        took = Figure(ms_since(started), cpu=children_cpu_ms() - cpu_before)
        if done.returncode != status:
            words = " ".join(map(str, command))
            complaint = done.stderr.decode(errors="replace")[-1000:]
            raise Broken(f"`{words}` exited with {done.returncode}: {complaint}")
        output.seek(0)
        return Finished(output.read(), took)


def ms_since(moment: float) -> float:
    return (time.monotonic() - moment) * 1000


def children_cpu_ms() -> float:
    """The processor time of every child that has ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def cpu_ms(pid: int) -> float:
    """The processor time of all threads of a live process. Other load barely moves it."""
    # This is what clock_getcpuclockid(3) returns, which Python does not offer.
    clock = (~pid << 3) | 2
    return time.clock_gettime(clock) * 1000


def peak_memory_mib(pid: int) -> float:
    """The most that a process has held so far, or 0 once it has exited.

    The peak that wait4(2) reports is of no use for a small program: it starts at its parent's size.
    """
    peak_kib = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(peak_kib[1]) / 1024 if peak_kib else 0
