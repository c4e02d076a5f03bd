"""The two surfaces on which one Hermes process serves several chats. Set `chat` to pick one."""

from __future__ import annotations

import json
import shutil
import uuid
from pathlib import Path

from server import Json

from .hermes import Hermes, Program

#: The session in which Desktop's sheet keeps the dials of a chat that has had no prompt.
NEW_CHAT = "hermes-new-chat"


def objects(printed: str) -> list[Json]:
    """The whole lines that are JSON objects. Hermes logs between them."""
    return [json.loads(line) for line in printed.split("\n")[:-1] if line.startswith('{"')]


class Gateway(Hermes):
    """`hermes gateway run`, with a platform of ours in place of a messenger."""

    chat = "ann"

    def __init__(self, folder: Path, binary: Path) -> None:
        super().__init__(folder, binary)
        shutil.copytree(Path(__file__).with_name("hermes_platform"), self.config.parent / "plugins/pipe")
        self.configure(
            "plugins:\n  enabled: [pipe]\n"
            "platforms:\n  pipe: {enabled: true}\n"
            "approvals: {destructive_slash_confirm: false}\n"
            f"terminal: {json.dumps({'cwd': str(self.project)})}\n"
        )
        self.env["GATEWAY_ALLOW_ALL_USERS"] = "true"

    def start(self) -> Program:
        program = self._program = Program(["hermes", "gateway", "run", "-v"], self.project, self.env)
        # The last line of its start. It would put off a message that came sooner.
        program.wait_until(lambda: "Press Ctrl+C to stop" in program.printed.partition("Gateway running")[2])
        return program

    def send(self, prompt: str) -> str:
        start, identifier = len(self.program.printed), uuid.uuid4().hex
        self.program.type(json.dumps({"chat": self.chat, "text": prompt, "id": identifier}) + "\n")
        self.program.wait_until(lambda: {"done": identifier} in objects(self.program.printed[start:]))
        messages = objects(self.program.printed[start:])
        return "\n".join(message["text"] for message in messages if message.get("chat") == self.chat)


class Tui(Hermes):
    """The TUI's backend, driven by the JSON-RPC that its screen speaks."""

    chat = "ann"
    source = "tui"

    def start(self) -> Program:
        self._windows: dict[str, str] = {}
        return Program([self.python, "-m", "tui_gateway.entry"], self.project, self.env)

    def request(self, method: str, **params: object) -> Json:
        identifier = uuid.uuid4().hex
        self.program.type(
            json.dumps({"jsonrpc": "2.0", "id": identifier, "method": method, "params": params}) + "\n"
        )

        def replies() -> list[Json]:
            return [reply for reply in objects(self.program.printed) if reply.get("id") == identifier]

        self.program.wait_until(replies)
        assert "result" in replies()[0], replies()[0]
        return replies()[0]["result"]

    def send(self, prompt: str) -> str:
        start = len(self.program.printed)
        if self.chat not in self._windows:
            created = self.request("session.create", cwd=str(self.project), source=self.source)
            self._windows[self.chat] = created["session_id"]
        window = self._windows[self.chat]
        if prompt.startswith("/"):
            return self.request("slash.exec", session_id=window, command=prompt)["output"]

        def events() -> list[Json]:
            sent = (message.get("params", {}) for message in objects(self.program.printed[start:]))
            return [event for event in sent if event.get("session_id") == window]

        def is_idle() -> bool:
            """The window is still busy at the answer, and reports on itself once it is not."""
            kinds = [event["type"] for event in events()]
            return "message.complete" in kinds and "session.info" in kinds[kinds.index("message.complete") :]

        self.request("prompt.submit", session_id=window, text=prompt)
        self.program.wait_until(is_idle)
        # Of all other events, the screens show the text for a moment or not at all.
        kept = [event for event in events() if event["type"] in ("message.complete", "review.summary")]
        return "\n".join(str(event["payload"].get("text", "")) for event in kept)


class DesktopBackend(Tui):
    """Desktop speaks to the same backend."""

    source = "desktop"
