"""The chat completions API, which most harnesses can be pointed at."""

from __future__ import annotations

import json

from driver import Harness
from script import News, ToolCall
from server import NOT_FOUND, Json, Response, event_stream

MODEL = "scripted"


class ChatHarness(Harness):
    def respond(self, path: str, request: Json) -> Response:
        if path != "/v1/chat/completions":
            return NOT_FOUND
        streamed = bool(request.get("stream"))
        # A request without tools is for a title, which a screen may show before the turn is done.
        if not request.get("tools"):
            return completion(None, streamed, "Title")
        latest = news(request["messages"])
        # A hook's context may come beside the result that it is about.
        results = {id: f"{result}\n{latest.text}" for id, result in latest.results.items()}
        return completion(self.script.next_call(News(latest.text, results)), streamed)


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def news(messages: list[Json]) -> News:
    latest: list[Json] = []
    for message in messages:
        latest = [] if message["role"] == "assistant" else [*latest, message]
    text = "\n".join(text_of(message) for message in latest if message["role"] == "user")
    return News(
        text, {message["tool_call_id"]: text_of(message) for message in latest if message["role"] == "tool"}
    )


def completion(call: ToolCall | None, streamed: bool, text: str = "Done.") -> Response:
    message: Json = {"role": "assistant", "content": None if call else text}
    if call:
        function = {"name": call.tool, "arguments": json.dumps(call.input)}
        message["tool_calls"] = [{"index": 0, "id": call.id, "type": "function", "function": function}]
    choice = {
        "index": 0,
        "delta" if streamed else "message": message,
        "finish_reason": "tool_calls" if call else "stop",
    }
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    body = {"id": "reply", "model": MODEL, "choices": [choice], "usage": usage}
    return event_stream([body]) if streamed else Response(json.dumps(body))
