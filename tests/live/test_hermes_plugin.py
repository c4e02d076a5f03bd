"""The installed plugin where none of Hermes's internals can be imported, as may be so in a newer build."""

import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from test_dials import lines, stopped


class Host:
    """Only the documented part of what Hermes hands a plugin."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.hooks: dict[str, Callable[..., Any]] = {}

    def register_hook(self, name: str, hook: Callable[..., Any]) -> None:
        self.hooks[name] = hook

    def register_command(self, name: str, handler: Callable[[str], str], **_: str) -> None:
        self.command = handler

    def call(self, tool: str, **args: object) -> dict[str, str] | None:
        return self.hooks["pre_tool_call"](
            tool_name=tool, args=args, session_id="s", task_id="s", tool_call_id="c"
        )

    def replace_binary(self, script: str) -> None:
        program = self.folder / "impostor"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        (self.folder / "binary-path").write_text(str(program))


def mixer(*arguments: str) -> str:
    return subprocess.check_output([os.environ["AGENT_MIXER_BINARY"], *arguments], text=True)


@pytest.fixture
def host(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Host]:
    for name in ["HOME", "HERMES_HOME", "AGENT_MIXER_HOME"]:
        monkeypatch.setenv(name, str(tmp_path / name))
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    mixer("install", "hermes", "--yes")
    host = Host(tmp_path / "HERMES_HOME/plugins/agent-mixer")
    spec = importlib.util.spec_from_file_location("mixer_plugin", host.folder / "__init__.py")
    assert spec and spec.loader
    plugin = sys.modules["mixer_plugin"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(plugin)
    plugin.register(host)
    yield host
    for name in [name for name in sys.modules if name.startswith("mixer_plugin")]:
        del sys.modules[name]


def blocked(directive: dict[str, str] | None, *words: str) -> bool:
    return directive is not None and directive["action"] == "block" and stopped(directive["message"], *words)


def test_the_dials_still_hold(host: Host):
    Path("src").mkdir()
    Path("src/a.txt").write_text("a\n")
    mixer("--session", "s", "preset", "surgical")

    assert blocked(host.call("write_file", path="out.txt", content="x"), "scope", "out.txt")
    assert blocked(host.call("patch", mode="patch", patch="***Add File: out.txt\n+x"), "scope", "out.txt")
    assert blocked(
        host.call("patch", path="src/a.txt", old_string="a\n", new_string=lines(30)), "lines", "31"
    )
    assert blocked(host.call("terminal", command="touch ../out.txt", workdir="src"), "scope", "out.txt")
    assert host.call("patch", path="src/a.txt", old_string="a", new_string="b") is None


def test_a_command_from_no_known_chat_changes_nothing_but_saved_defaults(
    host: Host, monkeypatch: pytest.MonkeyPatch
):
    mixer("--session", "another-chat", "lines", "5")
    for name in ["HERMES_SESSION_ID", "HERMES_SESSION_KEY"]:
        monkeypatch.setenv(name, "another-chat")

    refusal, saving = host.command("edits plan"), host.command("save deps block")

    assert "/mixer save" in refusal and "another-chat" not in refusal + saving + host.command("log")
    board = json.loads(mixer("--session", "another-chat", "board", "--json"))
    assert (board["edits"]["value"], board["deps"]["value"]) == ("auto", "block")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("true", "cannot read"),
        ("echo hello", "cannot read"),
        ("echo '[]'", "cannot read"),
        ("""echo '{"verdict": "allow"}'""", "cannot read"),
        ("""echo '{"verdict": "deny", "reason": ""}'""", "cannot read"),
        ("""echo '{"verdict": "ask", "reason": "Well?"}'""", "cannot read"),
        ("echo out of order >&2; exit 2", "out of order"),
        ("exit 9", "status 9"),
        ("exec sleep 60", "did not answer"),
    ],
)
def test_a_binary_without_a_usable_answer_stops_writing_only(host: Host, script: str, cause: str):
    host.replace_binary(script)
    if "sleep" in script:
        sys.modules["mixer_plugin.binary"].PATIENCE = 0.1

    assert blocked(host.call("write_file", path="a.txt", content="a"), cause, "agent-mixer doctor")
    assert blocked(host.call("mcp__new__tool"), cause)
    assert host.call("read_file", path="a.txt") is None
    assert host.hooks["pre_llm_call"](session_id="s", user_message="Hello.") is None
