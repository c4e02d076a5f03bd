"""GitHub Copilot CLI."""

from __future__ import annotations

from driver import SHARED_CACHE
from script import Delegate, Edit, Play, Read, Shell, Step, ToolCall, Write

from .chat_completions import MODEL, ChatHarness

PROGRAM = ["copilot", "--yolo"]


class Copilot(ChatHarness):
    name = "copilot"
    can_ask = True
    ready = "commands"
    loses_early_keys = True

    def variables(self) -> dict[str, str]:
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.server.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": MODEL,
            # Exactly "true" also trusts the folder, which a project's hooks need.
            "COPILOT_ALLOW_ALL": "true",
            # Saves unpacking the program for each test.
            "XDG_CACHE_HOME": str(SHARED_CACHE),
        }

    def send(self, prompt: str) -> str:
        return self.run([*PROGRAM, f"--session-id={self.session_id}", f"--prompt={prompt}"])

    def interactive(self) -> list[str]:
        return PROGRAM

    def calls_for(self, step: Step) -> Play:
        match step:
            case Write(path, content):
                # `create` makes no folders.
                (self.project / path).parent.mkdir(parents=True, exist_ok=True)
                yield ToolCall("create", {"path": str(self.project / path), "file_text": content})
            case Edit(path, old, new):
                yield ToolCall("edit", {"path": str(self.project / path), "old_str": old, "new_str": new})
            case Read(path):
                yield ToolCall("view", {"path": str(self.project / path)})
            case Shell(command):
                yield ToolCall("bash", {"command": command, "description": "Run."})
            case Delegate():
                task = {"description": "Help", "prompt": step.turn.prompt, "name": "helper"}
                yield ToolCall("task", task | {"agent_type": "general-purpose", "mode": "sync"})
