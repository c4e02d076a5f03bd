"""Runs `agent-mixer hook hermes`: one JSON object in, one out."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FOLDER = Path(__file__).absolute().parent
# Past the binary's own deadline, and short of the 30 s that newer builds of Hermes give a hook.
PATIENCE = 25.0
VERDICTS = ("silent", "ask", "deny")


class NoAnswer(Exception):
    """The binary gave no usable reply. The message says why."""


def location() -> str:
    """Read on every call, so that a new install takes effect without a restart."""
    record = FOLDER / "binary-path"
    try:
        return os.fsdecode(record.read_bytes()).rstrip("\r\n")
    except OSError as error:
        raise NoAnswer(f"{record} cannot be read ({error.strerror})") from error


def send(payload: Json) -> Json:
    program = location()
    try:
        finished = subprocess.run(
            [program, "hook", "hermes"],
            input=json.dumps(payload, default=str).encode(),
            capture_output=True,
            timeout=PATIENCE,
            # A profile's home is not always in the environment, but the plugin always lies in it.
            env={**os.environ, "HERMES_HOME": str(FOLDER.parent.parent)},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise NoAnswer(f"{program} did not answer in {PATIENCE:g} s") from error
    except OSError as error:
        raise NoAnswer(f"{program} cannot be run ({error.strerror})") from error
    if finished.returncode != 0:
        complaint = finished.stderr.decode(errors="replace").strip().removeprefix("Agent Mixer: ")
        raise NoAnswer(complaint[:200] or f"{program} ended with status {finished.returncode}")
    reply = _parse(finished.stdout)
    if reply is None:
        raise NoAnswer(f"{program} gave an answer that the plugin cannot read")
    return reply


def _parse(output: bytes) -> Json | None:
    try:
        reply = json.loads(output)
    except ValueError:
        return None
    if not isinstance(reply, dict) or reply.get("verdict") not in VERDICTS:
        return None
    # Hermes runs a call whose block has no message, and "always" without a key frees the whole tool.
    needed = {"ask": ("reason", "rule_key"), "deny": ("reason",)}.get(reply["verdict"], ())
    return reply if all(isinstance(reply.get(key), str) and reply[key] for key in needed) else None
