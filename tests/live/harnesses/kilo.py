"""Kilo. It is slow to start, so one server takes all of a conversation's prompts."""

from __future__ import annotations

import contextlib
import json
import re
import urllib.error
import urllib.request
from functools import cached_property
from typing import Any

from driver import PATIENCE_S
from server import Json

from .chat_completions import MODEL
from .opencode import Opencode


class Kilo(Opencode):
    name = "kilo"

    def variables(self) -> dict[str, str]:
        allowed = json.dumps({"*": "allow"})
        return super().variables() | {"KILO_DISABLE_DEFAULT_PLUGINS": "1", "KILO_PERMISSION": allowed}

    @cached_property
    def address(self) -> str:
        server = self.launch(["kilo", "serve", "--hostname", "127.0.0.1", "--port", "0"])
        return next(found[0] for line in server.stdout or [] if (found := re.search(r"http://\S+", line)))

    @cached_property
    def messages(self) -> str:
        # With a title, so that the model is not asked for one at some later time.
        session = self.request("/session", {"title": "Work"})
        return f"/session/{session['id']}/message"

    def request(self, path: str, body: Json | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.address + path, data, {"Content-Type": "application/json"})
        with urllib.request.urlopen(request, timeout=PATIENCE_S) as response:
            return json.load(response)

    def send(self, prompt: str) -> str:
        message = {
            "model": {"providerID": "local", "modelID": MODEL},
            "parts": [{"type": "text", "text": prompt}],
        }
        # A command that a plugin answers counts as a failure.
        with contextlib.suppress(*[urllib.error.HTTPError] if prompt.startswith("/mixer") else []):
            self.request(self.messages, message)
        return "\n".join(part.get("text", "") for part in self.request(self.messages)[-1]["parts"])
