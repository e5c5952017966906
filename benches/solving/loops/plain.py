"""The least that a loop can do: show the file and the first failure, and take the reply's code.

While the tests are red it puts the files back and asks again in a new conversation, so its only
hope is the model's own sampling.
"""

import json
import re
import urllib.error
import urllib.request

from history.files import Files
from solving import wire
from solving.attempt import Attempt
from solving.server import PATIENCE_SECONDS

CODE_BLOCK = re.compile(r"^```\w*\n(.*?)^```", re.DOTALL | re.MULTILINE)
FAILURE_CHARACTERS = 1500


def work(attempt: Attempt) -> None:
    workdir = attempt.workdir
    tests = attempt.task.tests.brief
    source = workdir.source()
    failure = workdir.test(tests).output
    paths = attempt.named_files() or [suspect(source, failure)]

    shown = "".join(f"{path}:\n```\n{source[path].decode()}```\n\n" for path in paths)
    prompt = (
        f"{attempt.task.goal}\n\n{shown}"
        f"The tests fail:\n```\n{failure[-FAILURE_CHARACTERS:]}```\n\n"
        f"Reply with the whole corrected {' and then '.join(paths)}, one code block for each file."
    )
    for _ in range(attempt.meter.limits.replies):
        blocks = CODE_BLOCK.findall(ask(attempt, prompt))
        for path, block in zip(paths, blocks, strict=False):
            (workdir.path / path).write_text(block)
        if workdir.test(tests).green:
            return
        for path in paths:
            (workdir.path / path).write_bytes(source[path])


def suspect(source: Files, failure: str) -> str:
    """The file that the failure names last, or else the one that defines most of its calls."""
    named = [path for path in source if path in failure]
    if named:
        return max(named, key=failure.rindex)
    calls = set(re.findall(r"\w+\(", failure))
    return max(source, key=lambda path: sum(f"def {c}".encode() in source[path] for c in calls))


def ask(attempt: Attempt, prompt: str) -> str:
    meter = attempt.meter
    body = {"messages": [{"role": "user", "content": prompt}], "stream": False}
    request = urllib.request.Request(
        meter.address + meter.server.chat_path, json.dumps(body).encode()
    )
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(request, timeout=PATIENCE_SECONDS) as response:
            return wire.read_reply(response.read()).text
    except urllib.error.HTTPError:
        # The meter has noted whose fault it was.
        return ""
