"""A real Chromium, driven through its DevTools pipe, that tells when something is painted."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from rig import Broken, Json, Rig

FLAGS = [
    "--headless",
    "--window-size=1440,900",
    "--disable-gpu",
    "--no-first-run",
    "--remote-debugging-pipe",
    # It would otherwise call its maker.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Chromium reads commands from descriptor 3, and writes its answers to 4.
WITH_THE_PIPES = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh"]

# A frame's callbacks run before it is painted, and a timer that they set runs after.
AWAIT_PAINT = """(selector, words) => new Promise((resolve, reject) => {
    const look = () => {
        if (document.querySelector(selector)?.textContent.includes(words)) {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
        }
    };
    const observer = new MutationObserver(look);
    observer.observe(document, { subtree: true, childList: true, characterData: true });
    look();
    setTimeout(() => reject(new Error(`${selector} never showed ${words}`)), 60000);
})"""


def now_ms() -> float:
    """The wall clock, which is the only one that a page and a journal share with us."""
    return time.time() * 1000


class Browser:
    def __init__(self, commands: IO[bytes], answers: IO[bytes]) -> None:
        self.commands = commands
        self.answers = answers
        self.commands_sent = 0

    @contextmanager
    def new_tab(self) -> Iterator["Tab"]:
        target = self.ask("Target.createTarget", {"url": "about:blank"})
        attached = self.ask("Target.attachToTarget", target | {"flatten": True})
        tab = Tab(self, attached["sessionId"])
        # The tab's own start is not the dashboard's work.
        tab.await_paint("body", "")
        yield tab
        self.ask("Target.closeTarget", target)

    def ask(self, method: str, parameters: Json, session: str | None = None) -> Json:
        self.commands_sent += 1
        command = {"id": self.commands_sent, "method": method, "params": parameters}
        if session:
            command["sessionId"] = session
        self.commands.write(json.dumps(command).encode() + b"\0")
        self.commands.flush()

        message = self.next_message()
        # Those without an id are events, which we have no use for.
        while message.get("id") != self.commands_sent:
            message = self.next_message()
        if "error" in message:
            raise Broken(f"Chromium refused {method}: {message['error']}")
        result: Json = message["result"]
        return result

    def next_message(self) -> Json:
        text = bytearray()
        while (byte := self.answers.read(1)) != b"\0":
            if not byte:
                raise Broken("Chromium has exited")
            text += byte
        message: Json = json.loads(text)
        return message


@dataclass(frozen=True)
class Tab:
    browser: Browser
    session: str

    def visit(self, address: str) -> None:
        self.browser.ask("Page.navigate", {"url": address}, self.session)

    def click(self, selector: str) -> None:
        self.call("(selector) => document.querySelector(selector).click()", selector)

    def await_paint(self, selector: str, words: str) -> float:
        """Waits until this element is painted with these words, and gives the time in ms."""
        return float(self.call(AWAIT_PAINT, selector, words)["value"])

    def call(self, function: str, *arguments: str) -> Json:
        script = {"expression": f"({function})(...{json.dumps(arguments)})", "awaitPromise": True}
        answer = self.browser.ask("Runtime.evaluate", script, self.session)
        result: Json = answer["result"]
        if "exceptionDetails" in answer:
            raise Broken(result["description"])
        return result


@contextmanager
def started(rig: Rig) -> Iterator[Browser]:
    program = shutil.which(os.environ.get("SPINLOOP_TEST_CHROMIUM", "chromium"))
    if not program:
        raise Broken("it needs `chromium` on PATH, or SPINLOOP_TEST_CHROMIUM")
    command = [*WITH_THE_PIPES, program, *FLAGS, f"--user-data-dir={rig.folder()}"]
    if os.geteuid() == 0:
        # As root it does not start with its sandbox.
        command.append("--no-sandbox")
    env = rig.env()
    # It puts a socket there, and the path of our scratch folder may be too long for one.
    del env["TMPDIR"]

    # It exits when its pipe is closed, which the end of this block does.
    with subprocess.Popen(
        command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdin and process.stdout
        yield Browser(process.stdin, process.stdout)
