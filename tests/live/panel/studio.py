"""The binary in a throwaway home and project, called as a person and as a harness would."""

from __future__ import annotations

import itertools
import json
import os
import subprocess
from pathlib import Path

from server import Json


class Studio:
    def __init__(self, folder: Path) -> None:
        self.binary = os.environ["AGENT_MIXER_BINARY"]
        self.project = folder / "shop"
        self.project.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder / "home")}
        self.session = "s1"
        self._ids = itertools.count()

    def mixer(self, *arguments: str, stdin: str = "") -> str:
        command = [self.binary, *arguments]
        return subprocess.check_output(command, cwd=self.project, env=self.env, input=stdin, text=True)

    def board(self, *target: str) -> Json:
        board: Json = json.loads(self.mixer("board", "--json", *(target or ("--session", self.session))))
        return board

    def prompt(self) -> None:
        self._hook("claude", "UserPromptSubmit", {"prompt": "Carry on.", "prompt_id": str(next(self._ids))})

    def write(self, path: str, content: str = "text\n") -> str:
        """The verdict on a write by Claude Code."""
        return self._offer("claude", "Write", {"file_path": str(self.project / path), "content": content})

    def patch(self, path: str) -> str:
        """The verdict on a new file by Codex, which holds a request where Claude Code would ask."""
        patch = f"*** Begin Patch\n*** Add File: {path}\n+text\n*** End Patch"
        return self._offer("codex", "apply_patch", {"command": patch})

    def _offer(self, harness: str, tool: str, arguments: Json) -> str:
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(next(self._ids))}
        reply = self._hook(harness, "PreToolUse", call)
        return str(reply.get("hookSpecificOutput", {}).get("permissionDecision", "silent"))

    def _hook(self, harness: str, event: str, fields: Json) -> Json:
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.project)} | fields
        reply: Json = json.loads(self.mixer("hook", harness, stdin=json.dumps(payload)) or "{}")
        return reply
