"""A program on a pseudo-terminal, timed by what it draws."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from figures import Figure
from rig import Broken, Command

ROWS, COLUMNS, PATIENCE_S = 40, 120, 60
# Ratatui hides the cursor as the last act of each frame.
FRAME_END = b"\x1b[?25l"
# A frame in which no cell has changed is shorter than this.
EMPTY_FRAME = 40


@dataclass(frozen=True)
class Terminal:
    pid: int
    port: int
    opened: float

    def cpu_ms(self) -> float:
        """The processor time of all its threads, from the clock that Linux keeps for each process."""
        return time.clock_gettime(-8 * self.pid - 6) * 1000

    def peak_memory(self) -> Figure:
        fields = dict(line.split(":", 1) for line in Path(f"/proc/{self.pid}/status").read_text().splitlines())
        return Figure(int(fields["VmHWM"].split()[0]) / 1024, "MiB")

    def read(self, seconds: float) -> bytes:
        try:
            return os.read(self.port, 1 << 16) if select.select([self.port], [], [], seconds)[0] else b""
        except OSError as error:
            raise Broken("the program left its terminal") from error

    def read_until(self, wanted: bytes) -> bytes:
        drawn, deadline = b"", time.monotonic() + PATIENCE_S
        while wanted not in drawn:
            if time.monotonic() > deadline:
                raise Broken(f"{wanted!r} was never drawn; the last output was {drawn[-300:]!r}")
            drawn += self.read(1)
        return drawn

    def settle(self, quiet_s: float) -> None:
        """Wait until it has drawn nothing for this long."""
        while self.read(quiet_s):
            pass

    def first_frame(self, text: str) -> Figure:
        """The time from its start until it shows this text."""
        self.read_until(text.encode())
        return Figure((time.perf_counter() - self.opened) * 1000, cpu=self.cpu_ms())

    def press(self, key: str) -> Figure:
        """The time to the end of the key's frame. The processor time includes what follows, such as colouring."""
        cpu, start = self.cpu_ms(), time.perf_counter()
        os.write(self.port, key.encode())
        frame = self.read_until(FRAME_END)
        wall = time.perf_counter() - start
        if len(frame) < EMPTY_FRAME:
            raise Broken(f"the key {key} changed nothing on the screen")
        self.settle(0.025)
        return Figure(wall * 1000, cpu=self.cpu_ms() - cpu)


@contextmanager
def opened(command: Command, folder: Path, env: Mapping[str, str]) -> Iterator[Terminal]:
    port, line = os.openpty()
    fcntl.ioctl(line, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env=env, stdin=line, stdout=line, stderr=line, start_new_session=True
    )
    os.close(line)
    try:
        yield Terminal(process.pid, port, start)
    finally:
        process.kill()
        process.wait()
        os.close(port)
