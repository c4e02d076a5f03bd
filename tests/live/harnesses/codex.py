"""Codex CLI, and the Responses API."""

from __future__ import annotations

import contextlib
import json
import re
import shlex
import subprocess
from collections.abc import Callable, Iterator
from typing import ClassVar

from driver import Harness
from script import Delegate, Edit, News, Play, Read, Shell, Step, ToolCall, Write
from server import NOT_FOUND, Json, Response, event_stream

UNATTENDED = "--dangerously-bypass-approvals-and-sandbox"


class Codex(Harness):
    name = "codex"
    hooked_as: ClassVar = {"exec_command": "Bash"}
    spelling = "mixer"
    # `codex exec` says that a prompt was blocked, but never why.
    prints_answers = False
    ready = "? for shortcuts"

    session: str | None = None

    def variables(self) -> dict[str, str]:
        return {"SCRIPTED_API_KEY": "dummy"}

    def program(self) -> list[str]:
        settings = {
            "model_provider": "scripted",
            "model_providers.scripted.name": "scripted",
            "model_providers.scripted.base_url": f"{self.server.url}/v1",
            "model_providers.scripted.env_key": "SCRIPTED_API_KEY",
            "model_providers.scripted.request_max_retries": 0,
            "model_providers.scripted.stream_max_retries": 0,
            "analytics.enabled": False,
            "features.plugins": False,
            "features.unbounded_connection_retries": False,
        }
        return ["codex", *(f"--config={key}={json.dumps(value)}" for key, value in settings.items())]

    def install(self, *options: str) -> None:
        super().install(*options)
        self.trust()

    def trust(self) -> None:
        """Has Codex store what a person's answers store: trust in the folder, then in each hook."""
        (self.home / ".codex").mkdir(exist_ok=True)
        with self.app_server() as call:

            def merge(key: str, value: Json) -> None:
                edit = {"keyPath": key, "value": value, "mergeStrategy": "upsert"}
                call("config/batchWrite", {"edits": [edit]})

            merge("projects", {str(self.project): {"trust_level": "trusted"}})
            hooks = call("hooks/list", {"cwds": [str(self.project)]})["data"][0]["hooks"]
            merge("hooks.state", {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks})

    @contextlib.contextmanager
    def app_server(self) -> Iterator[Callable[[str, Json], Json]]:
        with subprocess.Popen(
            [*self.program(), "app-server"],
            cwd=self.project,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:

            def call(method: str, params: Json) -> Json:
                request = {"id": method, "method": method, "params": params}
                print(json.dumps(request), file=server.stdin, flush=True)
                replies = map(json.loads, server.stdout or [])
                reply = next((reply for reply in replies if reply.get("id") == method), {})
                assert "result" in reply, f"codex app-server refused {method}: {reply}"
                return reply["result"]

            call("initialize", {"clientInfo": {"name": "live-tests", "version": "1"}})
            yield call

    def send(self, prompt: str) -> str:
        # By id, because `resume --last` skips a session whose only prompt was blocked.
        resume = ["resume", self.session] if self.session else []
        command = [*self.program(), "exec", *resume, "--skip-git-repo-check", UNATTENDED, "-"]
        output = self.run(command, stdin=prompt)
        if found := re.search(r"^session id: (\S+)", output, re.MULTILINE):
            self.session = found[1]
        return output

    def interactive(self) -> list[str]:
        return [*self.program(), UNATTENDED]

    def resumed(self, session: str) -> list[str]:
        return [*self.interactive(), "resume", session]

    def calls_for(self, step: Step) -> Play:
        match step:
            case Write(path, content):
                yield patch(f"*** Add File: {path}", *prefixed("+", content))
            case Edit(path, old, new):
                yield patch(f"*** Update File: {path}", "@@", *prefixed("-", old), *prefixed("+", new))
            case Read(path):
                yield ToolCall("exec_command", {"cmd": f"cat {shlex.quote(path)}"})
            case Shell(command):
                yield ToolCall("exec_command", {"cmd": command})
            case Delegate():
                task = {"task_name": "helper", "message": step.turn.prompt, "fork_turns": "none"}
                yield ToolCall("spawn_agent", task)
                yield ToolCall("wait_agent", {"timeout_ms": 60_000})

    def respond(self, path: str, request: Json) -> Response:
        if path != "/v1/responses" or not request:
            return NOT_FOUND
        tools = offered_tools(request)
        call = self.script.next_call(news(request["input"])) if tools else None
        done = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        return event_stream(
            [
                {"type": "response.created", "response": {"id": "response"}},
                {"type": "response.output_item.done", "item": call_item(call, tools) if call else done},
                {"type": "response.completed", "response": {"id": "response"}},
            ]
        )


def patch(*lines: str) -> ToolCall:
    return ToolCall("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""]))


def prefixed(prefix: str, text: str) -> list[str]:
    return [prefix + line for line in text.splitlines()]


def offered_tools(request: Json) -> dict[str, Json]:
    """Each tool that the model may call directly, with the fields that address it."""
    offered: dict[str, Json] = {}
    for holder in [request, *request["input"]]:
        for tool in holder.get("tools") or []:
            for member in tool.get("tools", []):
                offered[member["name"]] = {"name": member["name"], "namespace": tool["name"]}
            if "name" in tool and "tools" not in tool:
                offered[tool["name"]] = {"name": tool["name"]}
    return offered


def call_item(call: ToolCall, offered: dict[str, Json]) -> Json:
    tool, arguments = call.tool, call.input
    if tool not in offered:
        # Current models reach most tools through JavaScript.
        tool, arguments = "exec", f"text(await tools.{tool}({json.dumps(arguments)}));"
    address = {"call_id": call.id, **offered[tool]}
    if isinstance(arguments, str):
        return {"type": "custom_tool_call", "input": arguments, **address}
    return {"type": "function_call", "arguments": json.dumps(arguments), **address}


def text_of(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text") or part.get("encrypted_content", "") for part in content)


def news(items: list[Json]) -> News:
    fresh: list[Json] = []
    for item in items:
        from_model = item.get("role") == "assistant" or item["type"].endswith("_call")
        fresh = [] if from_model else [*fresh, item]
    text = "\n".join(text_of(item["content"]) for item in fresh if "content" in item)
    # A hook's context comes beside the result that it is about.
    results = {item["call_id"]: f"{text_of(item['output'])}\n{text}" for item in fresh if "output" in item}
    return News(text, results)
