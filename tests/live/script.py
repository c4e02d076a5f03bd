"""The scripted model, in no harness's terms: it plays steps and records what it is told."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Write:
    path: str
    content: str


@dataclass
class Edit:
    """Replaces whole lines, which every harness's edit tool can do."""

    path: str
    old: str
    new: str


@dataclass
class Read:
    path: str


@dataclass
class Shell:
    command: str


class Delegate:
    """Starts a subagent that plays these steps, and waits for it."""

    def __init__(self, *steps: Step) -> None:
        self.turn = Turn(f"Do task {uuid.uuid4().hex[:8]}.", steps)


@dataclass
class ToolCall:
    """One call in a harness's own terms. As a step, it is passed on as it is."""

    tool: str
    input: Any
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:24]}")


Step = Write | Edit | Read | Shell | Delegate | ToolCall


@dataclass
class Turn:
    """A prompt, the steps that the model answers it with, and what came of them."""

    prompt: str
    steps: tuple[Step, ...]
    #: The message that brought the prompt, with what hooks added. None if it never came.
    context: str | None = None
    #: What the model was told of each step.
    results: list[str] = field(default_factory=list)
    #: How many requests the model got during the turn, side requests included.
    requests: int = 0
    #: What the harness printed for the person.
    output: str = ""


@dataclass
class News:
    """What a request holds after the model's last message."""

    text: str
    results: dict[str, str]


Play = Iterator[ToolCall]


class Script:
    def __init__(self, calls_for: Callable[[Step], Play]) -> None:
        self._calls_for = calls_for
        self._expected: list[Turn] = []
        self._waiting: dict[str, Play] = {}
        self._results: dict[str, str] = {}
        self._lock = threading.Lock()

    def expect(self, turn: Turn) -> None:
        self._expected.append(turn)

    def forget(self, turn: Turn) -> None:
        """A blocked prompt can turn up in later history, where it must start nothing."""
        self._expected = [other for other in self._expected if other is not turn]

    def next_call(self, news: News) -> ToolCall | None:
        """The model's next move in whichever conversation this is. None ends its turn."""
        with self._lock:
            play = self._resumed(news) or self._started(news)
            call = next(play, None) if play else None
            if play and call:
                self._waiting[call.id] = play
            return call

    def result_of(self, call: ToolCall) -> str:
        return self._results[call.id]

    def _resumed(self, news: News) -> Play | None:
        self._results |= news.results
        return next((self._waiting.pop(id) for id in news.results if id in self._waiting), None)

    def _started(self, news: News) -> Play | None:
        turn = next((turn for turn in self._expected if turn.prompt in news.text), None)
        if turn is None:
            return None
        self.forget(turn)
        turn.context = news.text
        return self._play(turn)

    def _play(self, turn: Turn) -> Play:
        for step in turn.steps:
            if isinstance(step, Delegate):
                self.expect(step.turn)
            result = ""
            for call in [step] if isinstance(step, ToolCall) else self._calls_for(step):
                yield call
                result = self.result_of(call)
            turn.results.append(result)
