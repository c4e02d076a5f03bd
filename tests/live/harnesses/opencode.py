"""opencode."""

from __future__ import annotations

import json

from driver import SHARED_CACHE
from script import Delegate, Edit, Play, Read, Shell, Step, ToolCall, Write

from .chat_completions import MODEL, ChatHarness


class Opencode(ChatHarness):
    name = "opencode"
    before_event = "pre_tool_call"
    ready = "Ask anything"
    loses_early_keys = True

    started = False

    def variables(self) -> dict[str, str]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.server.url}/v1", "apiKey": "dummy"},
            "models": {MODEL: {}},
        }
        prefix = self.name.upper()
        return {
            f"{prefix}_CONFIG_CONTENT": json.dumps(
                {"provider": {"local": provider}, "model": f"local/{MODEL}"}
            ),
            f"{prefix}_DISABLE_AUTOUPDATE": "1",
            f"{prefix}_DISABLE_MODELS_FETCH": "1",
            f"{prefix}_DISABLE_LSP_DOWNLOAD": "1",
            # Plugins load only once opencode has tried to fetch a package. This makes it give up at once.
            "npm_config_offline": "true",
            "XDG_CACHE_HOME": str(SHARED_CACHE),
        }

    def send(self, prompt: str) -> str:
        session = ["--continue"] if self.started else []
        self.started = True
        # A command that a plugin answers counts as a failure.
        return self.run(["opencode", "run", "--auto", *session], prompt, may_fail=prompt.startswith("/mixer"))

    def interactive(self) -> list[str]:
        return [self.name]

    def calls_for(self, step: Step) -> Play:
        match step:
            case Write(path, content):
                yield ToolCall("write", {"filePath": path, "content": content})
            case Edit(path, old, new):
                yield ToolCall("edit", {"filePath": path, "oldString": old, "newString": new})
            case Read(path):
                yield ToolCall("read", {"filePath": path})
            case Shell(command):
                yield ToolCall("bash", {"command": command})
            case Delegate():
                task = {"description": "Help", "prompt": step.turn.prompt, "subagent_type": "general"}
                yield ToolCall("task", task)
