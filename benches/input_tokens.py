#!/usr/bin/env python3
"""Play one fixed script of 15 steps on a published package, and count what each build sends.

The script mends three faults in `inflection` as a capable model might: it looks around, runs code,
and twice edits in vain. The model is scripted, so it never profits from what it is shown.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from client import model_settings
from history import edits
from history.edits import replace
from history.releases import Language, Release
from mock_model import streamed_reply
from peers import MINI
from processes import Command
from rig import USUAL_CACHE, Broken, Json
from run import program
from solving.workdir import RUNNER, laid_out

PACKAGE = Release(Language.PYTHON, "inflection", "0.5.1")
SOURCE = "inflection/__init__.py"
GOAL = "Make the failing tests pass."

FAULTS = (
    replace(SOURCE, "in (11, 12, 13)", "in (11,)"),
    replace(SOURCE, "    return word.lower()", "    return word"),
    replace(SOURCE, "    return string.lower()", "    return string.upper()"),
)


def edit(old: str, new: str) -> tuple[str, Json]:
    return "edit_file", {"path": SOURCE, "old": old, "new": new}


SCRIPT: tuple[tuple[str, Json], ...] = (
    ("list_dir", {"path": "."}),
    ("search", {"pattern": "^def ", "path": SOURCE}),
    ("read_file", {"path": SOURCE, "offset": 200, "limit": 60}),
    edit("in (11,)", "in (11, 12)"),
    ("read_file", {"path": "test_inflection.py", "offset": 200, "limit": 80}),
    edit("in (11, 12)", "in (11, 12, 13)"),
    ("shell", {"command": "python -c 'import inflection as i; print(i.underscore(\"AbCd\"))'"}),
    ("read_file", {"path": SOURCE, "offset": 395, "limit": 25}),
    edit('"_")\n    return word', '"_")\n    return word.strip()'),
    edit("return word.strip()", "return word.lower()"),
    ("shell", {"command": "pytest -q -x -k parameterize"}),
    ("search", {"pattern": "parameterize"}),
    ("read_file", {"path": SOURCE, "offset": 258, "limit": 25}),
    edit("return string.upper()", "return string"),
    edit("'', string)\n\n    return string", "'', string)\n\n    return string.lower()"),
)

# Runs in an environment that has litellm, which carries OpenAI's cl100k tokenizer with it.
COUNT_TOKENS = """
import json, sys, litellm
for request in json.load(sys.stdin):
    print(litellm.token_counter("gpt-4", messages=request["messages"], tools=request["tools"]))
"""


class ScriptedModel(HTTPServer):
    """Answers with the script, then with a last word, and keeps the requests."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), ChatEndpoint)
        self.requests: list[Json] = []

    def reply(self, request: Json) -> bytes:
        step = len(self.requests)
        self.requests.append(request)
        message: Json = {"role": "assistant", "content": "The three faults are mended."}
        if step < len(SCRIPT):
            name, arguments = SCRIPT[step]
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"id": f"call_{step}", "type": "function", "function": function}
            message |= {"content": f"Next I use {name}.", "tool_calls": [call]}
        return streamed_reply({"id": f"chatcmpl-{step}", "model": request["model"]}, message)


class ChatEndpoint(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/v1/chat/completions":
            self.wfile.write(self.server.reply(json.loads(body)))
        else:
            self.send_error(404)

    def log_message(self, format: str, *args: object) -> None:
        """The requests are kept, so there is no need for a log."""


def requests_of(binary: Path, cache: Path) -> list[Json]:
    broken = edits.applied(FAULTS, PACKAGE.files(cache / "history"))
    command: Command = [binary, "run", GOAL, "--model=openai:scripted", "--verify=pytest -q"]
    with laid_out(broken, cache) as workdir, ScriptedModel() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        settings = model_settings(f"http://127.0.0.1:{model.server_port}/v1")
        with tempfile.TemporaryFile() as output:
            with workdir.running([*command, "--autonomous"], settings, output) as process:
                status = process.wait()
            model.shutdown()
            if status != 0 or len(model.requests) < len(SCRIPT):
                output.seek(0)
                raise Broken(f"{binary} did not play the script to done:\n{output.read().decode()}")
    return model.requests


def input_tokens(requests: list[Json], cache: Path) -> list[int]:
    counts = subprocess.check_output(
        [MINI.python(cache), "-P", "-c", COUNT_TOKENS],
        input=json.dumps(requests),
        text=True,
        env={"LITELLM_LOCAL_MODEL_COST_MAP": "True"},
    )
    return [int(count) for count in counts.split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", nargs="+", type=program, metavar="BINARY")
    parser.add_argument("--cache", type=Path, default=USUAL_CACHE, metavar="DIR")
    options = parser.parse_args()
    cache = options.cache.resolve()
    RUNNER.install(cache)
    MINI.install(cache)

    for binary in options.binaries:
        counts = input_tokens(requests_of(binary, cache), cache)
        print(f"{binary}: {sum(counts):,} input tokens in {len(counts)} requests, {counts}")


if __name__ == "__main__":
    try:
        main()
    except (Broken, subprocess.CalledProcessError) as failure:
        sys.exit(f"error: {failure}")
