"""Who is speaking, and whose dials that goes by.

Hermes gives each subagent a session of its own, no session to a tool inside `execute_code`, and a
chat a new one on `/new` or a compression. The binary is always told the session of the chat.
"""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """A map for many threads that forgets what has long gone unused. A gateway runs for months."""

    MOST = 4096

    def __init__(self) -> None:
        self._items: OrderedDict[Hashable, T] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            if key in self._items:
                self._items.move_to_end(key)
            return self._items.get(key)

    def put(self, key: Hashable, value: T) -> T:
        with self._lock:
            self._items[key] = value
            self._items.move_to_end(key)
            if len(self._items) > self.MOST:
                self._items.popitem(last=False)
        return value

    def take(self, key: Hashable) -> T | None:
        with self._lock:
            return self._items.pop(key, None)


@dataclass
class Person:
    """The way to whoever sits in a chat."""

    channel: Callable[[str], bool] | None = None
    # What had no channel, and goes out under the agent's next answer.
    untold: list[str] = field(default_factory=list)

    def tell(self, notice: str) -> None:
        if not (self.channel and self.channel(notice)):
            self.untold.append(notice)


@dataclass
class Speaker:
    """One agent at work: the chat's own, or one that works for it."""

    session: str
    # "main", "subagent", "review" or "background".
    role: str = "main"
    turn: str = ""
    person: Person = field(default_factory=Person)
    # Reports for this agent's model. They go out with its next tool result or prompt.
    unheard: list[str] = field(default_factory=list)

    def helper(self, role: str) -> Speaker:
        return Speaker(self.session, role, person=self.person)


class Speakers:
    def __init__(self) -> None:
        self._by_id: Recent[Speaker] = Recent()

    def find(self, *ids: str) -> Speaker | None:
        """By the first of these task, turn or session ids that is known."""
        return next(filter(None, (self._by_id.get(key) for key in ids if key)), None)

    def name(self, speaker: Speaker, *ids: str) -> Speaker:
        for key in filter(None, ids):
            self._by_id.put(key, speaker)
        return speaker

    def of_call(self, task: str, session: str, turn: str) -> Speaker:
        """The task comes first: it lasts through a compression, and an inner call has nothing else."""
        speaker = self.find(task, session) or Speaker(session or task)
        speaker.turn = turn or speaker.turn
        return self.name(speaker, task)


def drain(texts: list[str]) -> str:
    """Empties a list that another thread may be adding to."""
    taken = texts[:]
    del texts[: len(taken)]
    return "\n".join(taken)
