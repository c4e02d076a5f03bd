"""pi."""

from __future__ import annotations

import json
from pathlib import Path

from driver import SHARED_CACHE
from script import Edit, Play, Read, Shell, Step, ToolCall, Write

from .chat_completions import MODEL, ChatHarness

PROGRAM = ["pi", "--approve", "--model", f"local/{MODEL}"]


class Pi(ChatHarness):
    name = "pi"
    before_event = "pre_tool_call"
    can_ask = True
    ready = MODEL
    loses_early_keys = True

    def __init__(self, folder: Path, binary: Path) -> None:
        super().__init__(folder, binary)
        endpoint = {"baseUrl": f"{self.server.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        models = self.home / ".pi/agent/models.json"
        models.parent.mkdir(parents=True)
        models.write_text(json.dumps({"providers": {"local": endpoint | {"models": [{"id": MODEL}]}}}))

    def variables(self) -> dict[str, str]:
        return {"PI_OFFLINE": "1", "NODE_COMPILE_CACHE": str(SHARED_CACHE / "node")}

    def send(self, prompt: str) -> str:
        return self.run([*PROGRAM, "--print", "--session-id", self.session_id], stdin=prompt)

    def interactive(self) -> list[str]:
        return PROGRAM

    def calls_for(self, step: Step) -> Play:
        match step:
            case Write(path, content):
                yield ToolCall("write", {"path": path, "content": content})
            case Edit(path, old, new):
                yield ToolCall("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})
            case Read(path):
                yield ToolCall("read", {"path": path})
            case Shell(command):
                yield ToolCall("bash", {"command": command})
