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
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder / "home"), "CLAUDE_PID": "7"}
        self.session = "s1"
        self._ids = itertools.count()

    def mixer(self, *arguments: str, stdin: str = "") -> str:
        command = [self.binary, *arguments]
        return subprocess.check_output(command, cwd=self.project, env=self.env, input=stdin, text=True)

    def board(self, *target: str) -> Json:
        board: Json = json.loads(self.mixer("board", "--json", *(target or ("--session", self.session))))
        return board

    def prompt(self, text: str = "Carry on.") -> str:
        """What the model is told with it."""
        reply = self._hook("claude", "UserPromptSubmit", {"prompt": text, "prompt_id": str(next(self._ids))})
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def turn(self, prompt: str, *commands: str) -> None:
        self.prompt(prompt)
        for command in commands:
            self.make(command)
        self.stop()

    def stop(self) -> None:
        self._hook("claude", "Stop", {})

    def end(self, reason: str = "logout") -> None:
        self._hook("claude", "SessionEnd", {"reason": reason})

    def clear(self, successor: str) -> None:
        self.end("clear")
        self.session = successor
        self._hook("claude", "SessionStart", {"source": "clear"})

    def move(self, folder: str, session: str) -> None:
        """Another session starts in another folder."""
        self.project = (self.project / folder).resolve()
        self.project.mkdir(parents=True)
        self.session = session

    def shell(self, command: str) -> None:
        """The person runs a command."""
        subprocess.run(["sh", "-ec", command], cwd=self.project, env=self.env, check=True)

    def commit(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text)
        self.shell(
            "git init -q; git add .; git -c user.name=Dev -c user.email=dev@example.com commit -qm Start"
        )

    def text(self, name: str) -> str | None:
        path = self.project / name
        return path.read_text() if path.exists() else None

    def make(self, command: str, *, in_background: bool = False) -> None:
        """Claude Code runs a task that cannot be read in advance, and that does what `command` does."""
        call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": str(next(self._ids))}
        self._hook("claude", "PreToolUse", call)
        if in_background:
            self._hook("claude", "PostToolUse", call | {"tool_response": {"backgroundTaskId": "b1"}})
            self.shell(command)
            self.stop()
        else:
            self.shell(command)
            self._hook("claude", "PostToolUse", call)

    def write(self, path: str, content: str = "text\n") -> str:
        """The verdict on a write by Claude Code."""
        return self._offer("claude", "Write", {"file_path": str(self.project / path), "content": content})

    def patch(self, *paths: str) -> str:
        """The verdict on new files by Codex, which holds a request where Claude Code would ask."""
        files = "".join(f"*** Add File: {path}\n+text\n" for path in paths)
        return self._offer("codex", "apply_patch", {"command": f"*** Begin Patch\n{files}*** End Patch"})

    def install(self, packages: str) -> str:
        return self._offer("codex", "Bash", {"command": f"npm install {packages}"})

    def _offer(self, harness: str, tool: str, arguments: Json) -> str:
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(next(self._ids))}
        reply = self._hook(harness, "PreToolUse", call)
        return str(reply.get("hookSpecificOutput", {}).get("permissionDecision", "silent"))

    def _hook(self, harness: str, event: str, fields: Json) -> Json:
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.project)} | fields
        reply: Json = json.loads(self.mixer("hook", harness, stdin=json.dumps(payload)) or "{}")
        return reply
