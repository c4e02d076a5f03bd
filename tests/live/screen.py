"""A harness's interactive screen, in a tmux server of its own."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable

from driver import Harness
from script import Step, Turn

PATIENCE_S = 30


class Screen:
    def __init__(self, agent: Harness) -> None:
        self.agent = agent
        # Relative to the home folder, because the path of a socket must be short.
        self._client = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket"]
        window = ["-x", "140", "-y", "100", "-c", str(agent.project)]
        started = self._tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", *window, *agent.interactive())
        self._process = int(started)

    def _tmux(self, *arguments: str) -> str:
        command = [*self._client, *arguments]
        return subprocess.check_output(command, cwd=self.agent.home, env=self.agent.env, text=True)

    def text(self) -> str:
        return self._tmux("capture-pane", "-p").rstrip()

    def wait_for(self, *phrases: str) -> None:
        """Waits until each phrase is on the screen, wherever its lines were broken."""
        self.wait_until(
            lambda: all(squeezed(phrase) in squeezed(self.text()) for phrase in phrases),
            f"{phrases} did not appear",
        )

    def wait_until(self, holds: Callable[[], bool], complaint: str) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not holds():
            assert time.monotonic() < deadline, f"{complaint}:\n{self.text()}"
            time.sleep(0.1)

    def press(self, key: str) -> None:
        # A key that follows others at once is taken for part of a paste.
        time.sleep(0.5)
        self._tmux("send-keys", key)

    def type(self, prompt: str, *steps: Step) -> Turn:
        """Sends a prompt, which the model answers with these steps. Does not wait."""
        turn = Turn(prompt, steps)
        if steps:
            self.agent.script.expect(turn)
        self._tmux("send-keys", "-l", prompt)
        self.wait_for(prompt)
        self.press("Enter")
        return turn

    def close(self) -> None:
        self._tmux("kill-server")
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process, signal.SIGKILL)


def squeezed(text: str) -> str:
    """Without whitespace and borders, and without the backticks that only some screens show."""
    return re.sub(r"[\s│┃`]", "", text)
