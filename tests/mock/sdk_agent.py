#!/usr/bin/env python3
"""The smallest agent on each of the official Python SDKs: it has one tool, which writes a file.

It knows nothing of spinloop, and finds its server as any program on those libraries does.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import anthropic
import openai

PROMPT = "Write hello.txt."
TOOL = "write_file"
SCHEMA = {
    "type": "object",
    "properties": {"file_path": {"type": "string"}, "content": {"type": "string"}},
}


def write_file(file_path: str, content: str) -> str:
    Path(file_path).write_text(content)
    return "written"


def on_messages(streams: bool) -> None:
    client = anthropic.Anthropic().messages
    turns: list[Any] = [{"role": "user", "content": PROMPT}]
    tools = [{"name": TOOL, "input_schema": SCHEMA}]
    request: Any = {"model": "claude-sonnet-4-5", "max_tokens": 8000, "tools": tools}
    while True:
        if streams:
            with client.stream(**request, messages=turns) as stream:
                reply = stream.get_final_message()
        else:
            reply = client.create(**request, messages=turns)
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return
        results = [
            {"type": "tool_result", "tool_use_id": call.id, "content": write_file(**call.input)}
            for call in calls
        ]
        turns.append({"role": "assistant", "content": reply.content})
        turns.append({"role": "user", "content": results})


def on_responses(streams: bool) -> None:
    client = openai.OpenAI().responses
    turns: list[Any] = [{"role": "user", "content": PROMPT}]
    tools = [{"type": "function", "name": TOOL, "parameters": SCHEMA}]
    request: Any = {"model": "gpt-5.5", "tools": tools}
    while True:
        if streams:
            *_, last_event = client.create(**request, input=turns, stream=True)
            reply = last_event.response
        else:
            reply = client.create(**request, input=turns)
        calls = [item for item in reply.output if item.type == "function_call"]
        if not calls:
            return
        turns += reply.output
        for call in calls:
            output = write_file(**json.loads(call.arguments))
            turns.append(
                {"type": "function_call_output", "call_id": call.call_id, "output": output}
            )


def on_chat(streams: bool) -> None:
    client = openai.OpenAI().chat.completions
    turns: list[Any] = [{"role": "user", "content": PROMPT}]
    tools = [{"type": "function", "function": {"name": TOOL, "parameters": SCHEMA}}]
    request: Any = {"model": "gpt-5.5", "tools": tools}
    while True:
        if streams:
            with client.stream(**request, messages=turns) as stream:
                reply = stream.get_final_completion()
        else:
            reply = client.create(**request, messages=turns)
        message = reply.choices[0].message
        if not message.tool_calls:
            return
        turns.append(message)
        for call in message.tool_calls:
            output = write_file(**json.loads(call.function.arguments))
            turns.append({"role": "tool", "tool_call_id": call.id, "content": output})


APIS = {"messages": on_messages, "responses": on_responses, "chat": on_chat}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("api", choices=APIS)
    parser.add_argument("--stream", action="store_true")
    options = parser.parse_args()
    try:
        APIS[options.api](options.stream)
    except (anthropic.APIError, openai.APIError) as error:
        sys.exit(error.message)
