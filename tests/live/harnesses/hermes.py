"""Hermes Agent's classic CLI."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import uuid
from collections.abc import Callable
from pathlib import Path

from driver import PATIENCE_S, Harness
from script import Delegate, Edit, Play, Read, Shell, Step, ToolCall, Write
from server import NOT_FOUND, Json, Response

from .chat_completions import MODEL, completion, news, text_of

ANSWER_KEYS = {"once": "1", "session": "2", "always": "3", "deny": "4"}
ESCAPES = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07]*\x07")


class Program:
    """A program that stays up between prompts, with all that it has printed."""

    def __init__(self, command: list[str], folder: Path, env: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        self._bytes = b""
        self._ended = False
        self._news = threading.Condition()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def printed(self) -> str:
        return self._bytes.decode(errors="replace")

    def type(self, text: str) -> None:
        assert self._process.stdin
        self._process.stdin.write(text.encode())

    def wait_until(self, done: Callable[[], object]) -> None:
        """`done` is tried whenever the program prints something."""
        with self._news:
            self._news.wait_for(lambda: self._ended or done(), PATIENCE_S)
            assert done(), f"waited in vain; the output ends:\n{ESCAPES.sub('', self.printed)[-4000:]}"

    def interrupt(self) -> None:
        """Presses Ctrl+C, and waits for the end."""
        self._process.send_signal(signal.SIGINT)
        self._process.wait(PATIENCE_S)

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _listen(self) -> None:
        assert self._process.stdout
        while not self._ended:
            chunk = self._process.stdout.read(65536)
            with self._news:
                self._bytes += chunk
                self._ended = not chunk
                self._news.notify_all()


class Hermes(Harness):
    """One-shot Hermes sends `/mixer` to the model, so this types into the interactive CLI."""

    name = "hermes"
    before_event = "pre_tool_call"
    can_ask = True
    ready = "Welcome to Hermes"

    def __init__(self, folder: Path, binary: Path) -> None:
        super().__init__(folder, binary)
        #: What the person says to the coming approval prompts. After these, "deny".
        self.answers: list[str] = []
        #: How many approval prompts there have been.
        self.asked = 0
        self.options: list[str] = []
        self._program: Program | None = None
        self._subagents: dict[str, threading.Event] = {}
        self._unreported = 0
        self._heard = threading.Condition()
        # `execute_code` makes a socket there, and pytest's folders are too deep for a socket's name.
        self._temp = tempfile.TemporaryDirectory()
        self.env["TMPDIR"] = self._temp.name
        self.config = self.home / ".hermes/config.yaml"
        self.config.parent.mkdir()
        model = {
            "provider": "custom",
            "default": MODEL,
            "base_url": f"{self.server.url}/v1",
            "context_length": 200_000,
        }
        self.config.write_text(f"model: {json.dumps(model)}\n")
        # The request for a title comes after a turn, so the next turn might count it as its own.
        self.configure("auxiliary: {title_generation: {enabled: false}}\n")

    def variables(self) -> dict[str, str]:
        return {
            "OPENAI_API_KEY": "dummy",
            "TERM": "dumb",
            "PYTHONUNBUFFERED": "1",
            # Both would try to download something.
            "HERMES_DISABLE_LAZY_INSTALLS": "1",
            "TIRITH_ENABLED": "0",
        }

    @property
    def python(self) -> str:
        """The interpreter that has Hermes's modules."""
        return str(Path(shutil.which("hermes") or "hermes").resolve().with_name("python"))

    def interactive(self) -> list[str]:
        return ["hermes", "chat"]

    def configure(self, settings: str) -> None:
        self.config.write_text(self.config.read_text() + settings)

    def start(self) -> Program:
        program = Program(["hermes", "chat", *self.options], self.project, self.env)
        self._program = program
        self._settle()
        return program

    @property
    def program(self) -> Program:
        if self._program is None:
            self._program = self.start()
        return self._program

    def stop(self) -> None:
        if self._program:
            self._program.close()
        self._program = None

    def close(self) -> None:
        self.stop()
        self._temp.cleanup()
        super().close()

    def send(self, prompt: str) -> str:
        start = len(self.program.printed)
        self.program.type(f"{prompt}\r")
        self._settle()
        # A subagent's report comes back as a prompt of its own.
        if self._subagents:
            self.program.wait_until(lambda: self._unreported == 0)
            self._subagents.clear()
            self._settle()
        return ESCAPES.sub("", self.program.printed[start:])

    def wait_for_request(self, words: str) -> None:
        """For what Hermes does in the background after a turn."""
        with self._heard:
            assert self._heard.wait_for(
                lambda: any(words in body for body in self.server.requests), PATIENCE_S
            )

    def _settle(self) -> None:
        """Hermes gets to a command only when the turn is over, and complains if it is unknown."""
        program, mark = self.program, f"/mark-{uuid.uuid4().hex}"
        answered = program.printed.count("Approval: ")

        def asks() -> bool:
            parts = program.printed.split("Approval: ")
            return len(parts) > answered and "Allow once" in parts[-1]

        program.type(f"{mark}\r")
        while True:
            program.wait_until(lambda: asks() or f"Unknown command: {mark}" in program.printed)
            if not asks():
                return
            answered += 1
            self.asked += 1
            program.type(ANSWER_KEYS[self.answers.pop(0) if self.answers else "deny"])

    def calls_for(self, step: Step) -> Play:
        match step:
            case Write(path, content):
                yield ToolCall("write_file", {"path": path, "content": content})
            case Edit(path, old, new):
                yield ToolCall(
                    "patch", {"mode": "replace", "path": path, "old_string": old, "new_string": new}
                )
            case Read(path):
                yield ToolCall("read_file", {"path": path})
            case Shell(command):
                yield ToolCall("terminal", {"command": command})
            case Delegate():
                call = ToolCall("delegate_task", {"goal": step.turn.prompt, "role": "orchestrator"})
                self._subagents[call.id] = self._subagents[step.turn.prompt] = threading.Event()
                yield call

    def respond(self, path: str, request: Json) -> Response:
        if path != "/v1/chat/completions":
            return NOT_FOUND
        with self._heard:
            self._heard.notify_all()
        # A request without tools is for a title or a summary.
        call = self._next_call(request["messages"]) if request.get("tools") else None
        return completion(call, bool(request.get("stream")))

    def _next_call(self, messages: list[Json]) -> ToolCall | None:
        latest = news(messages)
        # Hermes does not wait for a subagent, so the model does.
        for identifier, result in latest.results.items():
            if identifier in self._subagents and '"dispatched"' in result:
                self._unreported += 1
                self._subagents[identifier].wait(PATIENCE_S)
        self._unreported -= latest.text.count("[ASYNC DELEGATION")
        call = self.script.next_call(latest)
        goal = next(text_of(message) for message in messages if message["role"] == "user").partition("\n")[0]
        if call is None and goal in self._subagents:
            self._subagents[goal].set()
        return call
