"""tmux as a terminal whose cells can be read back."""

import os
import subprocess
from collections.abc import Sequence

from screen import RenderError, Screen

# A screen that never holds still is taken as it is after this many further captures.
RECAPTURES = 3


class Tmux:
    """One tmux server, named by `-L NAME` or `-S PATH`, which reads nobody's settings."""

    def __init__(self, *socket: str) -> None:
        self.command = ["tmux", "-u", "-f", os.devnull, *socket]
        self.env = os.environ | {"LC_ALL": "C.UTF-8", "COLORTERM": "truecolor"}
        # The picture must not depend on the terminal that this script was started from.
        for name in "TMUX", "NO_COLOR":
            self.env.pop(name, None)

    def run(self, *commands: Sequence[str]) -> str:
        """Runs these tmux commands in one go, and returns what they print."""
        words = list(self.command)
        for command in commands:
            words += [*command, ";"]
        done = subprocess.run(words, env=self.env, capture_output=True, check=False)
        if done.returncode != 0:
            raise RenderError(f"tmux: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="replace")

    def steady_capture(self, pane: str) -> Screen:
        """A capture that is unlikely to have caught the program halfway through a draw."""
        screen = self.capture(pane)
        for _ in range(RECAPTURES):
            again = self.capture(pane)
            if again == screen:
                break
            screen = again
        return screen

    def capture(self, pane: str) -> Screen:
        output = self.run(
            ["display-message", "-p", "-t", pane, "#{pane_width} #{pane_height}"],
            ["capture-pane", "-p", "-e", "-N", "-t", pane],
        )
        size, _, styled = output.partition("\n")
        columns, rows = size.split()
        return Screen(int(columns), int(rows), styled)
