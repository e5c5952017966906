"""A program on a pseudo-terminal, timed by what it draws."""

import os
import select
import subprocess
import termios
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from figures import Figure
from processes import Command, cpu_ms, ms_since, peak_memory_mib
from rig import Broken

ROWS = 40
COLUMNS = 120
# Far longer than any viewer takes to draw, so that only a broken one runs into it.
GIVE_UP_S = 60
# Ratatui hides the cursor as the last act of each frame.
FRAME_END = b"\x1b[?25l"
# A frame in which no cell has changed is shorter than this many bytes.
EMPTY_FRAME = 40
# A viewer may go on drawing after its first frame, and after a key's frame, to add colours.
QUIET_AFTER_OPENING_S = 0.3
QUIET_AFTER_KEY_S = 0.025


@dataclass(frozen=True)
class Terminal:
    pid: int
    # Our end of the pseudo-terminal.
    descriptor: int
    opened_at: float

    def await_opening(self, text: str) -> Figure:
        """The time from its start until it shows this text. It returns once the screen is still."""
        self.read_until(text.encode())
        took = Figure(ms_since(self.opened_at), cpu=cpu_ms(self.pid))
        self.await_quiet(QUIET_AFTER_OPENING_S)
        return took

    def press(self, key: str) -> Figure:
        """The time to the end of the key's frame. Its processor time includes what follows."""
        # On a busy machine a late frame may be waiting, which must not pass for this key's.
        self.await_quiet(0)
        cpu_before = cpu_ms(self.pid)
        pressed_at = time.monotonic()
        os.write(self.descriptor, key.encode())
        self.await_change(key)
        took_ms = ms_since(pressed_at)
        self.await_quiet(QUIET_AFTER_KEY_S)
        return Figure(took_ms, cpu=cpu_ms(self.pid) - cpu_before)

    def peak_memory(self) -> Figure:
        return Figure(peak_memory_mib(self.pid), "MiB")

    def watch(self, seconds: float) -> Figure:
        """The share of a core that it uses while it is left alone for this long."""
        cpu_before = cpu_ms(self.pid)
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.read(left)
        used_s = (cpu_ms(self.pid) - cpu_before) / 1000
        return Figure(100 * used_s / seconds, "% of a core")

    def await_change(self, key: str) -> None:
        """Reads to the end of a frame that changes a cell. A late empty one may come first."""
        for _ in range(2):
            if len(self.read_until(FRAME_END)) >= EMPTY_FRAME:
                return
        raise Broken(f"the key {key} changed nothing on the screen")

    def await_quiet(self, seconds: float) -> None:
        while self.read(seconds):
            pass

    def read_until(self, wanted: bytes) -> bytes:
        drawn = b""
        deadline = time.monotonic() + GIVE_UP_S
        while wanted not in drawn:
            if time.monotonic() > deadline:
                raise Broken(f"{wanted!r} was never drawn; the last output was {drawn[-300:]!r}")
            drawn += self.read(1)
        return drawn

    def read(self, seconds: float) -> bytes:
        """What it draws next, or nothing if that takes longer than this."""
        readable, _, _ = select.select([self.descriptor], [], [], seconds)
        if not readable:
            return b""
        try:
            return os.read(self.descriptor, 65536)
        except OSError as error:
            raise Broken("the program left its terminal") from error


@contextmanager
def opened(command: Command, folder: Path, env: Mapping[str, str]) -> Iterator[Terminal]:
    our_end, its_end = os.openpty()
    termios.tcsetwinsize(its_end, (ROWS, COLUMNS))
    opened_at = time.monotonic()
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=env,
        stdin=its_end,
        stdout=its_end,
        stderr=its_end,
        start_new_session=True,
    )
    os.close(its_end)
    try:
        yield Terminal(process.pid, our_end, opened_at)
    finally:
        process.kill()
        process.wait()
        os.close(our_end)
