"""What the meter has to know of Ollama's chat format and of Chat Completions."""

import json
from dataclasses import dataclass

from rig import Json
from solving.server import OPENAI, Server


@dataclass(frozen=True)
class Limits:
    """What every loop gets. The window and the cap are in tokens."""

    window: int
    reply_cap: int
    replies: int


@dataclass
class Reply:
    text: str = ""
    # This includes what the server took from its cache.
    input_tokens: int = 0
    output_tokens: int = 0


def limited(request: Json, server: Server, limits: Limits) -> Json:
    """The request under the common limits. Sampling stays the loop's own choice."""
    request = request | {"model": server.model}
    if server.is_ollama:
        bounds = {"num_ctx": limits.window, "num_predict": limits.reply_cap}
        return request | {"options": (request.get("options") or {}) | bounds}

    request.pop("max_tokens", None)
    request.pop("max_completion_tokens", None)
    # OpenAI's recent models refuse the old name, and many other servers ignore the new one.
    cap = "max_completion_tokens" if server.address == OPENAI else "max_tokens"
    request[cap] = limits.reply_cap
    if request.get("stream"):
        request["stream_options"] = {"include_usage": True}
    return request


def read_reply(body: bytes) -> Reply:
    """Reads a reply of either format, streamed or whole."""
    reply = Reply()
    for part in json_parts(body):
        usage = part.get("usage") or {}
        if usage:
            reply.input_tokens = usage["prompt_tokens"]
            reply.output_tokens = usage["completion_tokens"]
        elif part.get("done"):
            reply.input_tokens = part.get("prompt_eval_count", 0)
            reply.output_tokens = part.get("eval_count", 0)
        for holder in part.get("choices") or [part]:
            message = holder.get("message") or holder.get("delta") or {}
            reply.text += message.get("content") or ""
            if message.get("tool_calls"):
                reply.text += json.dumps(message["tool_calls"])
    return reply


def json_parts(body: bytes) -> list[Json]:
    try:
        return [json.loads(body)]
    except json.JSONDecodeError:
        lines = (line.removeprefix(b"data:").strip() for line in body.splitlines())
        return [json.loads(line) for line in lines if line.startswith(b"{")]


def error_body(server: Server, message: str, code: str) -> bytes:
    if server.is_ollama:
        return json.dumps({"error": message}).encode()
    error = {"message": message, "type": "invalid_request_error", "code": code}
    return json.dumps({"error": error}).encode()
