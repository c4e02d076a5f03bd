"""Claude Code, and the Messages API."""

from __future__ import annotations

import json
import uuid

from driver import Harness
from script import Delegate, Edit, News, Play, Read, Shell, Step, ToolCall, Write
from server import NOT_FOUND, Json, Response, event_stream

# Allow rules, because Claude Code refuses bypassPermissions to root.
PERMISSIONS = ["--permission-mode", "acceptEdits", "--allowedTools", "Agent,Bash,Edit,Read,Write"]


class Claude(Harness):
    name = "claude"
    can_ask = True
    ready = "accept edits on"

    def variables(self) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": self.server.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }

    def send(self, prompt: str) -> str:
        started = any(self.home.glob(f".claude/projects/*/{self.session_id}.jsonl"))
        session = ["--resume" if started else "--session-id", self.session_id]
        return self.run(["claude", "-p", *session, *PERMISSIONS], stdin=prompt)

    def interactive(self) -> list[str]:
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        (self.home / ".claude.json").write_text(json.dumps(answers))
        return ["claude", *PERMISSIONS]

    def resumed(self, session: str) -> list[str]:
        return [*self.interactive(), "--resume", session]

    def calls_for(self, step: Step) -> Play:
        if isinstance(step, Write | Edit | Read):
            file = {"file_path": str(self.project / step.path)}
            # Claude Code refuses to change a file that was not read first.
            if isinstance(step, Read) or self.text(step.path) is not None:
                yield ToolCall("Read", file)
        match step:
            case Write(_, content):
                yield ToolCall("Write", file | {"content": content})
            case Edit(_, old, new):
                yield ToolCall("Edit", file | {"old_string": old, "new_string": new})
            case Shell(command):
                yield ToolCall("Bash", {"command": command})
            case Delegate():
                task = {"description": "Help", "prompt": step.turn.prompt}
                yield ToolCall("Agent", task | {"run_in_background": False})

    def respond(self, path: str, request: Json) -> Response:
        if path != "/v1/messages":
            return NOT_FOUND
        # A request without tools is for a title or a summary.
        call = self.script.next_call(news(request["messages"])) if request.get("tools") else None
        return event_stream(message_events(request["model"], call))


def blocks_of(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(blocks: list[Json]) -> str:
    return "\n".join(block["text"] for block in blocks if block["type"] == "text")


def news(messages: list[Json]) -> News:
    blocks: list[Json] = []
    for message in messages:
        blocks = [] if message["role"] == "assistant" else blocks + blocks_of(message["content"])
    text = text_of(blocks)
    # A hook's context comes beside the result that it is about.
    results = {
        block["tool_use_id"]: f"{text_of(blocks_of(block.get('content', '')))}\n{text}"
        for block in blocks
        if block["type"] == "tool_result"
    }
    return News(text, results)


def message_events(model: str, call: ToolCall | None) -> list[Json]:
    if call:
        block = {"type": "tool_use", "id": call.id, "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.input)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"model": model, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]
