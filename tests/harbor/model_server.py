"""A Responses server on loopback, which plays the part that the model's name asks for.

`solver` writes the file and stops, `idler` never writes it, and `sleeper` starts a long command.
"""

import json
from http.server import BaseHTTPRequestHandler

import wire_formats
from wire_formats import Call

KEY = "dummy-key-for-the-harbor-test"
COMMANDS = {"solver": "echo hello >hello.txt", "idler": "ls", "sleeper": "sleep 100"}


class ModelServer(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.headers["Authorization"] != f"Bearer {KEY}":
            self.send_error(401)
            return

        model = request["model"]
        has_acted = any(item.get("type") == "function_call_output" for item in request["input"])
        call = None
        if model == "idler" or not has_acted:
            call = Call("shell", json.dumps({"command": COMMANDS[model]}))

        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(wire_formats.responses(model, call).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass
