"""A harness's interactive screen, in a tmux server of its own."""

from __future__ import annotations

import contextlib
import re
import subprocess
import time
import uuid
from collections.abc import Callable

from driver import Harness, end_group
from script import Step, Turn

PATIENCE_S = 60
OFFER = "Show or turn Agent Mixer"


class Screen:
    def __init__(self, agent: Harness, command: list[str] | None = None) -> None:
        self.agent = agent
        # Relative to the home folder, because the path of a socket must be short.
        # Each has a socket of its own, since the server of the screen before it may still be exiting.
        self._client = ["tmux", "-u", "-f", "/dev/null", "-S", f"tmux-{uuid.uuid4().hex[:8]}.socket"]
        window = ["-x", "140", "-y", "100", "-c", str(agent.project)]
        command = command or agent.interactive()
        started = self._tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", *window, *command)
        self._process = int(started)
        if agent.first_question:
            self.wait_for(agent.first_question)
            self.press("Enter")

    def _tmux(self, *arguments: str) -> str:
        command = [*self._client, *arguments]
        return subprocess.check_output(command, cwd=self.agent.home, env=self.agent.env, text=True)

    def text(self) -> str:
        return self._tmux("capture-pane", "-p").rstrip()

    def wait_for(self, *phrases: str) -> None:
        """Waits until each phrase has been on the screen, wherever its lines were broken."""
        missing = list(phrases)

        def have_all_appeared() -> bool:
            missing[:] = [phrase for phrase in missing if not self.shows(phrase)]
            if missing and self.agent.folding and self.agent.folding[0] in self.text():
                self.press(self.agent.folding[1])
            return not missing

        self.wait_until(have_all_appeared, f"{phrases} did not appear")

    def shows(self, phrase: str) -> bool:
        text = self.text()
        # opencode lays a toast over the other text, between two bars.
        toast = "".join(re.findall(r"┃([^┃\n]*)┃[^┃\n]*$", text, re.MULTILINE))
        return squeezed(phrase) in squeezed(text) or squeezed(phrase) in squeezed(toast)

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
        if self.agent.loses_early_keys:
            self._wait_for_input()
        self._tmux("send-keys", "-l", prompt)
        self.wait_for(prompt)
        self.press("Enter")
        return turn

    def _wait_for_input(self) -> None:
        """Types the start of `/mixer` until the screen offers the command, and takes it away again."""

        def is_offered() -> bool:
            self._tmux("send-keys", "-N", "6", "BSpace")
            time.sleep(0.2)
            self._tmux("send-keys", "-l", "/mixe")
            return any(time.sleep(0.1) or self.shows(OFFER) for _ in range(20))

        self.wait_until(is_offered, "/mixer was not offered")
        self._tmux("send-keys", "-N", "6", "BSpace")
        self.wait_until(lambda: not self.shows(OFFER), "the offer stayed")

    def kill(self) -> None:
        """Leaves the harness no time for a last word."""
        end_group(self._process)

    def close(self) -> None:
        # The server is gone already if the harness has quit.
        with contextlib.suppress(subprocess.CalledProcessError):
            self._tmux("kill-server")
        self.kill()


def squeezed(text: str) -> str:
    """Without whitespace and borders, and without the backticks that only some screens show."""
    return re.sub(r"[\s│┃⎢⎣`]", "", text)
