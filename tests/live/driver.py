"""One conversation with a real harness, in a home and a project that are thrown away."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import threading
import uuid
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from script import Play, Script, Shell, Step, Turn
from server import Json, ModelServer, Response

PATIENCE_S = 120
#: For what a harness would unpack into each new home folder. Two that unpack at once would collide.
SHARED_CACHE = Path(__file__).parents[2] / "target/live/cache" / os.environ.get("PYTEST_XDIST_WORKER", "gw0")


def end_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


class Harness(ABC):
    """What all harnesses share. A subclass speaks one model API and starts one program."""

    #: As in `agent-mixer install NAME`.
    name: str
    #: What the person types before the words of a command.
    spelling = "/mixer"
    #: Whether an ask opens the harness's own dialog. If not, it is held for `approve`.
    can_ask = False
    #: Whether the answer to a command is in what `send` returns.
    prints_answers = True
    #: What its screen shows once it takes input.
    ready: str
    #: Whether it shows that before it takes keys and knows its commands.
    loses_early_keys = False
    #: What its screen asks at a first start, to which Enter says yes.
    first_question: str | None = None
    #: How its screen marks output that it has folded, and the key that unfolds it.
    folding: tuple[str, str] | None = None
    #: How often the model is asked when the person types a command.
    requests_per_command = 0
    #: Whether a hook can tell the model something with a prompt, and with a call's result.
    hears_with_prompts = True
    hears_with_results = True
    #: The event that comes before a tool call.
    before_event = "PreToolUse"
    #: The tools that a hook knows by another name than the model does.
    hooked_as: ClassVar[dict[str, str]] = {}

    def __init__(self, folder: Path, binary: Path) -> None:
        self.binary = binary
        self.home = folder / "home"
        self.project = folder / "project"
        for path in (self.home, self.project, folder / "tmp"):
            path.mkdir()
        #: For a harness that lets the person name the session.
        self.session_id = str(uuid.uuid4())
        self.cleanup = contextlib.ExitStack()
        self.script = Script(self.calls_for)
        self.server = ModelServer(self.respond)
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        } | self.variables()

    @abstractmethod
    def variables(self) -> dict[str, str]:
        """The environment that points the harness at `self.server`."""

    @abstractmethod
    def calls_for(self, step: Step) -> Play:
        """The tool calls that make up a step. The last one's result is the step's."""

    @abstractmethod
    def respond(self, path: str, request: Json) -> Response:
        """Answers one request of the model API with `self.script.next_call`."""

    @abstractmethod
    def send(self, prompt: str) -> str:
        """Sends the conversation's next prompt, waits, and returns what the harness printed."""

    def interactive(self) -> list[str]:
        """The command that opens the harness's screen, past the questions of a first start."""
        raise NotImplementedError(f"{self.name} has no screen test")

    def resumed(self, session: str) -> list[str]:
        """The command that opens the screen on an earlier session."""
        raise NotImplementedError(f"{self.name} has no test of a resume")

    def install(self, *options: str) -> None:
        """Installs the hooks. A subclass then gives the trust that a person would give."""
        self.mixer("install", self.name, "--yes", *options)

    def restart(self) -> None:
        """Ends the program, for a harness that keeps one running. The next prompt starts another."""
        self.cleanup.close()
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)

    def close(self) -> None:
        self.cleanup.close()
        self.server.close()

    def say(self, prompt: str, *steps: Step) -> Turn:
        """The person sends a prompt, and the model answers it with these steps."""
        turn = Turn(prompt, steps)
        earlier = len(self.server.requests)
        self.script.expect(turn)
        turn.output = self.send(prompt)
        self.script.forget(turn)
        turn.requests = len(self.server.requests) - earlier
        assert len(turn.results) == len(steps), f"the turn ended early: {turn}"
        return turn

    def command(self, words: str, *steps: Step) -> Turn:
        """The person types a Mixer command into the prompt."""
        return self.say(f"{self.spelling} {words}".strip(), *steps)

    def told(self, prompt: str) -> str:
        """What Mixer tells the model at its first chance in a new turn."""
        if self.hears_with_prompts:
            return self.say(prompt).context or ""
        return self.say(prompt, Shell("true")).results[0]

    def mixer(self, *arguments: str) -> str:
        """The person runs `agent-mixer` in a terminal, in the project."""
        return self.run([str(self.binary), *arguments])

    def board(self) -> Json:
        return json.loads(self.mixer("board", "--json"))

    def create(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            path = self.project / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())

    def commit(self, files: dict[str, str]) -> None:
        """Makes the project a git repository with these files."""
        self.create(files)
        self.run(["git", "init", "--quiet"])
        self.run(["git", "add", "."])
        self.run(["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Start"])

    def text(self, name: str) -> str | None:
        """A project file with its line endings as they are, or None if there is none."""
        path = self.project / name
        return path.read_bytes().decode() if path.exists() else None

    def launch(self, command: list[str]) -> subprocess.Popen[str]:
        """Starts a program that serves until the test ends, or has run out of patience."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen(
            command, cwd=self.project, env=self.env, text=True, start_new_session=True, **pipes
        )
        self.cleanup.enter_context(process)
        timer = threading.Timer(2 * PATIENCE_S, end_group, [process.pid])
        timer.start()
        self.cleanup.callback(end_group, process.pid)
        self.cleanup.callback(timer.cancel)
        return process

    def run(self, command: list[str], stdin: str = "", *, may_fail: bool = False) -> str:
        """Runs a program, then ends what it left in its process group. `may_fail` allows exit code 1."""
        # A file, since a pipe would stay open for as long as any child lives.
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                command,
                cwd=self.project,
                env=self.env,
                stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(stdin.encode() or None, timeout=PATIENCE_S)
            end_group(process.pid)
            status = process.wait()
            output.seek(0)
            printed = output.read().decode(errors="replace")
        assert status == 0 or (may_fail and status == 1), f"{command} ended with {status}:\n{printed}"
        return printed
