"""A loopback proxy between one loop and the model's server, for one task.

It alone enforces the limits and counts the tokens, so no loop is trusted with either. It passes on
one chat request at a time, and beside those only the few questions that cost nothing.
"""

import contextlib
import json
import threading
import time
import urllib.error
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from rig import Json
from solving import wire
from solving.server import Server
from solving.wire import Limits, Reply

# Any other path is not found. That includes /responses, so our loop falls back to chat.
QUESTIONS = {"/api/show", "/api/tags", "/api/ps", "/api/version", "/models"}
# These blame the request. Any other error is the server's, and says nothing about the loop.
LOOPS_OWN_ERRORS = {HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE}


@dataclass
class Meter:
    server: Server
    limits: Limits
    transcript: Path
    address: str = ""

    replies: list[Reply] = field(default_factory=list)
    # The requests that were turned down as too long or malformed. They use up no reply.
    rejections: int = 0
    seconds: float = 0
    # How the server failed, unless it has replied since.
    trouble: str = ""
    # Set once the loop has asked for more than it may have.
    overdrawn: threading.Event = field(default_factory=threading.Event)
    # Held from the arrival of a chat request until it has been counted.
    busy: threading.Lock = field(default_factory=threading.Lock)

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        with Proxy(self) as proxy:
            self.address = f"http://127.0.0.1:{proxy.server_port}"
            threading.Thread(target=proxy.serve_forever, daemon=True).start()
            try:
                yield
            finally:
                proxy.shutdown()

    def requests(self) -> int:
        """How many have been answered, once the one under way has been."""
        with self.busy:
            return len(self.replies) + self.rejections

    def replies_left(self) -> int:
        with self.busy:
            return self.left()

    def left(self) -> int:
        # A loop that only ever sends bad requests has to end too.
        if self.rejections >= self.limits.replies:
            return 0
        return self.limits.replies - len(self.replies)

    def count(self, request: Json, reply: Reply, seconds: float) -> None:
        self.replies.append(reply)
        self.seconds += seconds
        self.trouble = ""
        self.note({"request": request, "reply": asdict(reply), "seconds": round(seconds, 1)})

    def reject(self, request: Json, reason: str) -> None:
        self.rejections += 1
        self.note({"request": request, "rejected": reason})

    def note(self, entry: Json) -> None:
        with self.transcript.open("a") as transcript:
            print(json.dumps(entry), file=transcript)


class Proxy(ThreadingHTTPServer):
    def __init__(self, meter: Meter) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.meter = meter


class Exchange(BaseHTTPRequestHandler):
    """One request. The answer ends where the connection does, as in HTTP/1.0."""

    server: Proxy

    def do_GET(self) -> None:
        self.pass_on_question(None)

    def do_POST(self) -> None:
        meter = self.server.meter
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != meter.server.chat_path:
            self.pass_on_question(body)
            return
        with meter.busy:
            if meter.left() == 0:
                self.refuse(HTTPStatus.BAD_REQUEST, "every reply has been used", "replies_used")
                meter.overdrawn.set()
                return
            request = wire.limited(json.loads(body), meter.server, meter.limits)
            try:
                self.pass_on_chat(request)
            except urllib.error.HTTPError as error:
                self.pass_on_failure(request, error)
            except (OSError, HTTPException, json.JSONDecodeError) as error:
                meter.trouble = str(error)
                self.refuse(HTTPStatus.BAD_GATEWAY, meter.trouble, "bad_gateway")

    def pass_on_chat(self, request: Json) -> None:
        meter = self.server.meter
        started = time.monotonic()
        with meter.server.send(self.path, json.dumps(request).encode()) as response:
            content_type = response.headers["Content-Type"]
            if meter.server.is_ollama:
                # Line by line, since a loop may give up on a server that is silent for long.
                self.begin(HTTPStatus.OK, content_type)
                lines = []
                for line in response:
                    lines.append(line)
                    self.write(line)
                meter.count(request, wire.read_reply(b"".join(lines)), time.monotonic() - started)
                return
            body = response.read()

        # These servers cannot be told a window, so a reply to a longer prompt is withheld.
        reply = wire.read_reply(body)
        window = meter.limits.window
        if reply.input_tokens > window:
            message = f"This model's maximum context length is {window} tokens."
            meter.reject(request, message)
            self.refuse(HTTPStatus.BAD_REQUEST, message, "context_length_exceeded")
            return
        meter.count(request, reply, time.monotonic() - started)
        self.begin(HTTPStatus.OK, content_type)
        self.write(body)

    def pass_on_failure(self, request: Json, error: urllib.error.HTTPError) -> None:
        meter = self.server.meter
        body = error.read()
        words = body.decode(errors="replace")[:500]
        if error.code in LOOPS_OWN_ERRORS:
            meter.reject(request, words)
        else:
            meter.trouble = f"status {error.code}, {words!r}"
        self.begin(error.code)
        self.write(body)

    def pass_on_question(self, body: bytes | None) -> None:
        if self.path not in QUESTIONS:
            self.refuse(HTTPStatus.NOT_FOUND, "not found", "not_found")
            return
        try:
            with self.server.meter.server.send(self.path, body) as response:
                answer = response.read()
        except urllib.error.HTTPError as error:
            self.begin(error.code)
            self.write(error.read())
        except OSError as error:
            self.refuse(HTTPStatus.BAD_GATEWAY, str(error), "bad_gateway")
        else:
            self.begin(HTTPStatus.OK)
            self.write(answer)

    def refuse(self, status: HTTPStatus, message: str, code: str) -> None:
        self.begin(status)
        self.write(wire.error_body(self.server.meter.server, message, code))

    def begin(self, status: int, content_type: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        with contextlib.suppress(ConnectionError):
            self.end_headers()

    def write(self, data: bytes) -> None:
        # A loop that hangs up is still charged for the whole reply.
        with contextlib.suppress(ConnectionError):
            self.wfile.write(data)

    def log_message(self, format: str, *args: object) -> None:
        """The transcript holds all that matters."""
