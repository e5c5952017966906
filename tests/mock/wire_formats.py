"""The mock's one reply in each provider's format, as server-sent events or whole.

With a call, the reply is a thought, an introduction and that call. Without one, it is the final
answer. Every format reports the same usage, in the way that its provider counts.
"""

import json
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

THOUGHT = "The file is missing."
INTRODUCTION = "I will create hello.txt."
FINAL_ANSWER = "Done: hello.txt is written."

INPUT_TOKENS = 1000
CACHED_TOKENS = 600
OUTPUT_TOKENS = 50
REASONING_TOKENS = 20

# These tools of Codex take free text, where all others take JSON.
FREE_TEXT_TOOLS = ("exec", "apply_patch")


@dataclass(frozen=True)
class Call:
    tool: str
    input: str


@dataclass(frozen=True)
class Block:
    """A part of an Anthropic message: how it opens, and the pieces that fill it."""

    opening: Json
    deltas: list[Json]


def messages(model: str, call: Call | None) -> str:
    """Anthropic's Messages API, whose input tokens leave out the cached ones."""
    usage = message_usage(output_tokens=1)
    head = {"id": unique_id("msg"), "type": "message", "role": "assistant", "model": model}
    events: list[Json] = [
        {"type": "message_start", "message": {**head, "content": [], "usage": usage}}
    ]
    for index, block in enumerate(message_blocks(call)):
        opening = block.opening
        events.append({"type": "content_block_start", "index": index, "content_block": opening})
        for delta in block.deltas:
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    ending = {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if call else "end_turn"},
        "usage": {"output_tokens": OUTPUT_TOKENS},
    }
    return named_events([*events, ending, {"type": "message_stop"}])


def whole_message(model: str, call: Call | None) -> Json:
    content: list[Json] = [{"type": "text", "text": words(call)}]
    if call is not None:
        names = {"id": unique_id("toolu"), "name": call.tool}
        content.append({"type": "tool_use", **names, "input": json.loads(call.input)})
    return {
        "id": unique_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "tool_use" if call else "end_turn",
        "usage": message_usage(OUTPUT_TOKENS),
    }


def message_usage(output_tokens: int) -> Json:
    return {
        "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
        "cache_read_input_tokens": CACHED_TOKENS,
        "cache_creation_input_tokens": 0,
        "output_tokens": output_tokens,
    }


def message_blocks(call: Call | None) -> list[Block]:
    text = Block({"type": "text", "text": ""}, [{"type": "text_delta", "text": words(call)}])
    if call is None:
        return [text]
    thinking = Block(
        {"type": "thinking", "thinking": ""},
        [
            {"type": "thinking_delta", "thinking": THOUGHT},
            {"type": "signature_delta", "signature": "mock"},
        ],
    )
    tool_use = Block(
        {"type": "tool_use", "id": unique_id("toolu"), "name": call.tool, "input": {}},
        [{"type": "input_json_delta", "partial_json": call.input}],
    )
    return [thinking, text, tool_use]


def responses(model: str, call: Call | None) -> str:
    """OpenAI's Responses API."""
    completed = whole_response(model, call)
    head = {name: completed[name] for name in ("id", "object", "model")}
    events: list[Json] = [{"type": "response.created", "response": head}]
    for index, item in enumerate(completed["output"]):
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    events.append({"type": "response.completed", "response": completed})
    return named_events(events)


def whole_response(model: str, call: Call | None) -> Json:
    head = {"id": unique_id("resp"), "object": "response", "model": model}
    usage = {
        "input_tokens": INPUT_TOKENS,
        "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "output_tokens": OUTPUT_TOKENS,
        "output_tokens_details": {"reasoning_tokens": REASONING_TOKENS},
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    return {**head, "status": "completed", "output": response_items(call), "usage": usage}


def response_items(call: Call | None) -> list[Json]:
    content = [{"type": "output_text", "text": words(call)}]
    message = {"type": "message", "id": unique_id("msg"), "role": "assistant", "content": content}
    if call is None:
        return [message]
    summary = [{"type": "summary_text", "text": THOUGHT}]
    reasoning = {"type": "reasoning", "id": unique_id("rs"), "summary": summary}
    names = {"id": unique_id("fc"), "call_id": unique_id("call"), "name": call.tool}
    if call.tool in FREE_TEXT_TOOLS:
        return [reasoning, message, {"type": "custom_tool_call", **names, "input": call.input}]
    return [reasoning, message, {"type": "function_call", **names, "arguments": call.input}]


def chat_completions(model: str, call: Call | None) -> str:
    """OpenAI's Chat Completions API, whose events have no names."""
    head = {
        "id": unique_id("chatcmpl"),
        "object": "chat.completion.chunk",
        "created": 0,
        "model": model,
    }
    chunks = [
        {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        for delta in chat_deltas(call)
    ]
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    chunks.append({**head, "choices": [ending], "usage": chat_usage()})
    return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])


def whole_completion(model: str, call: Call | None) -> Json:
    message = {name: value for delta in chat_deltas(call) for name, value in delta.items()}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if call else "stop"}
    head = {"id": unique_id("chatcmpl"), "object": "chat.completion", "created": 0, "model": model}
    return {**head, "choices": [choice], "usage": chat_usage()}


def chat_usage() -> Json:
    return {
        "prompt_tokens": INPUT_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens": OUTPUT_TOKENS,
        "completion_tokens_details": {"reasoning_tokens": REASONING_TOKENS},
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }


def chat_deltas(call: Call | None) -> list[Json]:
    if call is None:
        return [{"content": FINAL_ANSWER, "role": "assistant"}]
    function = {"name": call.tool, "arguments": call.input}
    tool_call = {"index": 0, "id": unique_id("call"), "type": "function", "function": function}
    return [
        {"reasoning_content": THOUGHT, "role": "assistant"},
        {"content": INTRODUCTION},
        {"tool_calls": [tool_call]},
    ]


def generate_content(model: str, call: Call | None) -> str:
    """Google's Gemini API, with a chunk for each part."""
    whole = whole_content(model, call)
    *earlier, last = whole["candidates"][0]["content"]["parts"]
    chunks: list[Json] = [
        {"candidates": [{"content": {"role": "model", "parts": [part]}}], "modelVersion": model}
        for part in earlier
    ]
    whole["candidates"][0]["content"]["parts"] = [last]
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in [*chunks, whole])


def whole_content(model: str, call: Call | None) -> Json:
    """Its output tokens leave out the reasoning."""
    parts: list[Json] = [{"text": words(call)}]
    if call is not None:
        function = {"name": call.tool, "args": json.loads(call.input)}
        parts = [{"text": THOUGHT, "thought": True}, *parts, {"functionCall": function}]
    usage = {
        "promptTokenCount": INPUT_TOKENS,
        "cachedContentTokenCount": CACHED_TOKENS,
        "candidatesTokenCount": OUTPUT_TOKENS - REASONING_TOKENS,
        "thoughtsTokenCount": REASONING_TOKENS,
        "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return {"candidates": [candidate], "modelVersion": model, "usageMetadata": usage}


def words(call: Call | None) -> str:
    return INTRODUCTION if call else FINAL_ANSWER


def named_events(events: Iterable[Json]) -> str:
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def unique_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:12]}"
