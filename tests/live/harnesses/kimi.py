"""Kimi Code."""

from __future__ import annotations

from driver import SHARED_CACHE
from script import Delegate, Edit, Play, Read, Shell, Step, ToolCall, Write

from .chat_completions import MODEL, ChatHarness


class Kimi(ChatHarness):
    name = "kimi"
    ready = "context: 0%"
    first_question = "Trust this folder?"
    requests_per_command = 1
    hears_with_results = False

    started = False

    def variables(self) -> dict[str, str]:
        return {
            "KIMI_MODEL_NAME": MODEL,
            "KIMI_MODEL_API_KEY": "dummy",
            "KIMI_MODEL_BASE_URL": f"{self.server.url}/v1",
            "KIMI_MODEL_PROVIDER_TYPE": "openai",
            "KIMI_DISABLE_TELEMETRY": "1",
            "NODE_COMPILE_CACHE": str(SHARED_CACHE / "node"),
        }

    def send(self, prompt: str) -> str:
        session = ["--continue"] if self.started else []
        self.started = True
        return self.run(["kimi", *session, "--prompt", prompt])

    def interactive(self) -> list[str]:
        return ["kimi", "--yolo"]

    def calls_for(self, step: Step) -> Play:
        match step:
            case Write(path, content):
                yield ToolCall("Write", {"path": path, "content": content})
            case Edit(path, old, new):
                yield ToolCall("Edit", {"path": path, "old_string": old, "new_string": new})
            case Read(path):
                yield ToolCall("Read", {"path": path})
            case Shell(command):
                yield ToolCall("Bash", {"command": command})
            case Delegate():
                yield ToolCall("Agent", {"description": "Help", "prompt": step.turn.prompt})
