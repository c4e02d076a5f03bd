"""Mistral Vibe, through its screen. Only there can the person type a command, after `!`."""

from __future__ import annotations

import contextlib
import json
import shlex
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from screen import Screen
from script import Delegate, Edit, Play, Read, Shell, Step, ToolCall, Write

from .chat_completions import MODEL, ChatHarness

CONFIG = """\
active_model = "{model}"
enable_telemetry = false
enable_update_checks = false
session_logging = {{ generate_titles = false }}
providers = [{{ name = "local", api_base = "{url}/v1", api_key_env_var = "SCRIPTED_API_KEY" }}]
models = [{{ name = "{model}", alias = "{model}", provider = "local" }}]
"""
ENDING_HOOK = """
[[hooks]]
name = "ending"
type = "post_agent"
command = "if grep -q 'parent_session_id.: null'; then touch ~/ending; fi"
"""


class Vibe(ChatHarness):
    name = "vibe"
    spelling = "!agent-mixer"
    ready = "tokens (0%)"
    before_event = "pre_tool"
    folding = ("⏵", "C-o")
    hears_with_prompts = False
    hooked_as: ClassVar = {
        "bash": "file_system.bash",
        "edit": "file_system.search_replace",
        "read_file": "file_system.read_file",
        "write_file": "file_system.write_file",
        "skill": "skill.read",
        "wait": "self.wait",
        "cron": "vibe.cron",
        "todo": "vibe.todo",
        "ask_user_question": "vibe.ask_user_question",
        "unified_harness_scratchpad": "vibe.unified_harness_scratchpad",
    }

    def __init__(self, folder: Path, binary: Path) -> None:
        super().__init__(folder, binary)
        (self.home / ".vibe").mkdir()
        (self.home / ".vibe/config.toml").write_text(CONFIG.format(model=MODEL, url=self.server.url))
        self.env["PATH"] = f"{binary.parent}:{self.env['PATH']}"
        #: Appears when a turn or a command is over, with what the command printed.
        self.ending = self.home / "ending"

    def variables(self) -> dict[str, str]:
        return {"SCRIPTED_API_KEY": "dummy"}

    def interactive(self) -> list[str]:
        return ["vibe", "--trust", "--agent", "auto-approve"]

    @cached_property
    def screen(self) -> Screen:
        with (self.home / ".vibe/hooks.toml").open("a") as hooks:
            hooks.write(ENDING_HOOK)
        screen = self.cleanup.enter_context(contextlib.closing(Screen(self)))
        screen.wait_for(self.ready)
        return screen

    def send(self, prompt: str) -> str:
        self.ending.unlink(missing_ok=True)
        if words := prompt.partition(self.spelling)[2].split():
            prompt = f"{self.spelling} {shlex.join(words)}"
        if prompt.startswith(self.spelling):
            prompt += " >~/answer 2>&1; mv ~/answer ~/ending"
        self.screen.type(prompt)
        self.screen.wait_until(self.ending.exists, "it did not end")
        return self.ending.read_text() or self.screen.text()

    def calls_for(self, step: Step) -> Play:
        match step:
            case Write(path, content):
                yield ToolCall("write_file", {"path": path, "content": content})
            case Edit(path, old, new):
                yield ToolCall("edit", {"file_path": path, "old_string": old, "new_string": new})
            case Read(path):
                yield ToolCall("read_file", {"path": path})
            case Shell(command):
                yield ToolCall("bash", {"command": command})
            case Delegate():
                task = json.dumps({"name": f"helper{len(self.server.requests)}", "message": step.turn.prompt})
                yield ToolCall(
                    "run_typescript",
                    {"code": f"async function main() {{ return tools.agents.spawn({task}) }}"},
                )
                yield ToolCall("wait", {"timeout_ms": 60_000})
