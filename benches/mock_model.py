"""A scripted model on loopback that speaks OpenAI's chat format and times its client.

    python3 mock_model.py STEPS

It answers STEPS requests with one tool call each, and then gives a final answer. The first line
on standard output is its base URL. Each later line is a JSON record of one request, whose `gap_ms`
runs from the previous reply to the last byte of this request, and so holds only the client's work.
"""

import json
import sys
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

# The client's folder holds this many copies of the payload.
PAYLOAD_FILES = 1000
USAGE = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}


@dataclass
class Conversation:
    steps: int
    step: int = 0
    replied_at: float | None = None

    def reply(self, request: Json) -> bytes:
        """The whole HTTP response, so that it can be sent with one write."""
        self.step += 1
        message = self.message([tool["function"]["name"] for tool in request["tools"]])
        head = {"id": f"chatcmpl-{self.step}", "created": 1, "model": request["model"]}
        if request.get("stream"):
            return streamed_reply(head, message)
        return whole_reply(head, message)

    def message(self, tools: list[str]) -> Json:
        if self.step > self.steps:
            return self.final_answer(tools)
        if "read_file" in tools:
            # Another file at each step, or our loop would take it for a stall.
            return self.call("read_file", path=f"payloads/{self.step % PAYLOAD_FILES}.txt")
        return self.call(tools[0], command="cat payload.txt")

    def final_answer(self, tools: list[str]) -> Json:
        """smolagents and mini-swe-agent each end only on a call of their own."""
        if "final_answer" in tools:
            return self.call("final_answer", answer="done")
        if tools == ["bash"]:
            return self.call("bash", command="echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")
        return {"role": "assistant", "content": "done"}

    def call(self, tool: str, **arguments: str) -> Json:
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"id": f"call_{self.step}", "type": "function", "function": function}
        return {"role": "assistant", "content": f"Step {self.step}.", "tool_calls": [call]}


def finish_reason(message: Json) -> str:
    return "tool_calls" if "tool_calls" in message else "stop"


def whole_reply(head: Json, message: Json) -> bytes:
    choice = {"index": 0, "message": message, "finish_reason": finish_reason(message)}
    body = json.dumps(head | {"object": "chat.completion", "choices": [choice], "usage": USAGE})
    return response(f"Content-Type: application/json\r\nContent-Length: {len(body)}", body)


def streamed_reply(head: Json, message: Json) -> bytes:
    ending = {"index": 0, "delta": {}, "finish_reason": finish_reason(message)}
    chunks: list[Json] = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas(message)]
    chunks += [{"choices": [ending]}, {"choices": [], "usage": USAGE}]
    lines = [json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
    events = "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])
    headers = "Content-Type: text/event-stream\r\nTransfer-Encoding: chunked"
    return response(headers, f"{len(events):x}\r\n{events}\r\n0\r\n\r\n")


def deltas(message: Json) -> list[Json]:
    """A call's arguments come in two pieces, so that the client has to join them."""
    pieces: list[Json] = [{"role": "assistant", "content": message["content"]}]
    for call in message.get("tool_calls", []):
        arguments = call["function"]["arguments"]
        opening = call["function"] | {"arguments": arguments[:-4]}
        pieces.append({"tool_calls": [call | {"index": 0, "function": opening}]})
        pieces.append({"tool_calls": [{"index": 0, "function": {"arguments": arguments[-4:]}}]})
    return pieces


def response(headers: str, body: str) -> bytes:
    return f"HTTP/1.1 200 OK\r\n{headers}\r\n\r\n{body}".encode()


class ChatEndpoint(BaseHTTPRequestHandler):
    # A new connection or a delayed packet at each step would be charged to the client.
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    conversation: Conversation

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        arrived_at = time.monotonic()
        if self.path != "/v1/chat/completions":
            self.send_error(404)
            return
        request = json.loads(body)
        replied_at = self.conversation.replied_at
        gap_ms = 0 if replied_at is None else (arrived_at - replied_at) * 1000
        print(json.dumps({"at": arrived_at, "gap_ms": gap_ms, "size": len(body)}), flush=True)

        reply = self.conversation.reply(request)
        # Stamped before the write, because the client may pre-empt this thread straight after it.
        self.conversation.replied_at = time.monotonic()
        self.wfile.write(reply)

    def log_message(self, format: str, *args: object) -> None:
        """A client may ask for routes that the mock does not have, which is no news."""


def main() -> None:
    ChatEndpoint.conversation = Conversation(steps=int(sys.argv[1]))
    with ThreadingHTTPServer(("127.0.0.1", 0), ChatEndpoint) as server:
        print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
