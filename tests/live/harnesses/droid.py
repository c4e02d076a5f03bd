"""Droid, over the JSON-RPC that its screen and its SDK use. The screen itself needs an account."""

from __future__ import annotations

import json
import subprocess
import uuid
from functools import cached_property
from pathlib import Path

from script import Edit, Play, Read, Shell, Step, ToolCall, Write
from server import Json

from .chat_completions import MODEL, ChatHarness

PROGRAM = ["droid", "exec", "--auto", "high", "--model", f"custom:{MODEL}-0"]


class Droid(ChatHarness):
    name = "droid"
    spelling = "mixer"

    def __init__(self, folder: Path, binary: Path) -> None:
        super().__init__(folder, binary)
        endpoint = {"baseUrl": f"{self.server.url}/v1", "apiKey": "dummy"}
        model = endpoint | {"model": MODEL, "displayName": MODEL, "provider": "generic-chat-completion-api"}
        (self.home / ".factory").mkdir()
        (self.home / ".factory/settings.json").write_text(json.dumps({"customModels": [model]}))

    def variables(self) -> dict[str, str]:
        return {}

    @cached_property
    def process(self) -> subprocess.Popen[str]:
        process = self.launch(
            [*PROGRAM, "--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc"]
        )
        session = {
            "machineId": "local",
            "cwd": str(self.project),
            "modelId": PROGRAM[-1],
            "autonomyLevel": "high",
        }
        exchange(process, "initialize_session", session, until='"type":"response"')
        return process

    def send(self, prompt: str) -> str:
        lines = exchange(self.process, "add_user_message", {"text": prompt}, until="agent_turn_completed")
        shown: list[str] = []
        for line in lines:
            notification = json.loads(line).get("params", {}).get("notification", {})
            match notification.get("message"):
                case str(error):
                    shown.append(error)
                case {"visibility": "user_only", "content": list(blocks)}:
                    shown.extend(block.get("text", "") for block in blocks)
        return "\n".join(shown)

    def calls_for(self, step: Step) -> Play:
        match step:
            case Write(path, content):
                yield ToolCall("Create", {"file_path": str(self.project / path), "content": content})
            case Edit(path, old, new):
                yield ToolCall(
                    "Edit", {"file_path": str(self.project / path), "old_str": old, "new_str": new}
                )
            case Read(path):
                yield ToolCall("Read", {"file_path": str(self.project / path)})
            case Shell(command):
                risk = {"summary": "Run it", "riskLevel": "low", "riskLevelReason": "A test"}
                yield ToolCall("Execute", {"command": command} | risk)


def exchange(process: subprocess.Popen[str], method: str, params: Json, until: str) -> list[str]:
    """Sends a request, and returns the lines up to the one that has these words."""
    envelope = {"jsonrpc": "2.0", "factoryApiVersion": "1.0.0", "type": "request", "id": uuid.uuid4().hex}
    print(
        json.dumps(envelope | {"method": f"droid.{method}", "params": params}), file=process.stdin, flush=True
    )
    lines: list[str] = []
    for line in process.stdout or []:
        lines.append(line)
        if until in line:
            return lines
    raise AssertionError(f"droid ended during {method}: {lines}")
