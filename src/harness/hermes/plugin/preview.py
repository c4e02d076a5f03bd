"""What a file tool would leave on disk, worked out by Hermes's own code with nothing written."""

from __future__ import annotations

import os
from dataclasses import dataclass

from . import host
from .binary import Json

BOM = "\ufeff"
# The matcher's last strategies are slow. Past this size the binary estimates instead.
LARGEST_FILE = 4 << 20
# Hermes takes a file's line ending from this much of its start.
SAMPLE = 4096


@dataclass
class Result:
    """As much of Hermes's result types as its patch applier looks at."""

    content: str = ""
    error: str | None = None


class Draft:
    """Stands in for Hermes's file operations. It reads the disk and only notes each change."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.steps: list[Json] = []
        self._texts: dict[str, str | None] = {}

    def read_file_raw(self, path: str) -> Result:
        text = self._text(self._absolute(path))
        return Result(error="no such file") if text is None else Result(text.removeprefix(BOM))

    def write_file(self, path: str, content: str, *_: object, **__: object) -> Result:
        path = self._absolute(path)
        content = _styled_like(self._text(path) or "", content)
        # Hermes renames a new file into place, which replaces a link and leaves its target alone.
        if os.path.islink(path) and path not in self._texts:
            self.delete_file(path)
        self._texts[path] = content
        self.steps.append({"op": "write", "path": path, "content": content})
        return Result()

    def delete_file(self, path: str) -> Result:
        path = self._absolute(path)
        self._texts[path] = None
        self.steps.append({"op": "remove", "path": path})
        return Result()

    def move_file(self, source: str, target: str) -> Result:
        source, target = self._absolute(source), self._absolute(target)
        if os.path.isdir(target):
            target = os.path.join(target, os.path.basename(source))
        self._texts[target], self._texts[source] = self._text(source), None
        self.steps.append({"op": "move", "path": source, "to": target})
        return Result()

    def _absolute(self, path: str) -> str:
        return os.path.join(self.folder, os.path.expanduser(path))

    def _text(self, path: str) -> str | None:
        return self._texts[path] if path in self._texts else _read(path)


def write(path: str, content: str) -> list[Json]:
    return [{"op": "write", "path": path, "content": _styled_like(_read(path) or "", content)}]


def replace(path: str, old: str, new: str, everywhere: bool) -> list[Json] | None:
    before = _read(path)
    after = None if before is None else host.replace(before.removeprefix(BOM), old, new, everywhere)
    if before is None or after is None:
        return None
    return write(path, _with_endings(after, "\n") if "\n" in before[:SAMPLE] else after)


def v4a(folder: str, patch: str) -> list[Json] | None:
    draft = Draft(folder)
    return draft.steps if host.apply_v4a(patch, draft) else None


def _read(path: str) -> str | None:
    """None for anything but a regular file of a workable size. Opening a FIFO would hang."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > LARGEST_FILE:
            return None
        with open(path, encoding="utf-8", errors="replace", newline="") as file:
            return file.read()
    except OSError:
        return None


def _styled_like(before: str, content: str) -> str:
    """Hermes keeps a file's CRLF and its byte order mark."""
    if "\r\n" in before[:SAMPLE]:
        content = _with_endings(content, "\r\n")
    return BOM + content.removeprefix(BOM) if before.startswith(BOM) else content


def _with_endings(text: str, ending: str) -> str:
    return ending.join(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))
