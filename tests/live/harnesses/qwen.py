"""Qwen Code."""

from __future__ import annotations

from driver import SHARED_CACHE
from script import Delegate, Edit, Play, Read, Shell, Step, ToolCall, Write

from .chat_completions import MODEL, ChatHarness

PROGRAM = ["qwen", "--yolo", "--auth-type", "openai"]


class Qwen(ChatHarness):
    name = "qwen"
    can_ask = True
    ready = "Type your message"
    loses_early_keys = True

    def variables(self) -> dict[str, str]:
        return {
            "OPENAI_BASE_URL": f"{self.server.url}/v1",
            "OPENAI_API_KEY": "dummy",
            "OPENAI_MODEL": MODEL,
            "QWEN_CODE_SUPPRESS_YOLO_WARNING": "1",
            # Saves starting Node twice for each prompt.
            "QWEN_CODE_NO_RELAUNCH": "true",
            "NODE_COMPILE_CACHE": str(SHARED_CACHE / "node"),
        }

    def send(self, prompt: str) -> str:
        started = any(self.home.glob(f".qwen/projects/*/chats/{self.session_id}.jsonl"))
        session = ["--resume" if started else "--session-id", self.session_id]
        # A command that a hook answers counts as a failure.
        return self.run([*PROGRAM, *session, f"--prompt={prompt}"], may_fail=prompt.startswith("/mixer"))

    def interactive(self) -> list[str]:
        return PROGRAM

    def calls_for(self, step: Step) -> Play:
        if isinstance(step, Write | Edit | Read):
            file = {"file_path": str(self.project / step.path)}
            # Qwen Code refuses to change a file that was not read first.
            if isinstance(step, Read) or self.text(step.path) is not None:
                yield ToolCall("read_file", file)
        match step:
            case Write(_, content):
                yield ToolCall("write_file", file | {"content": content})
            case Edit(_, old, new):
                yield ToolCall("edit", file | {"old_string": old, "new_string": new})
            case Shell(command):
                yield from self.run_command(command)
            case Delegate():
                task = {"description": "Help", "prompt": step.turn.prompt, "subagent_type": "general-purpose"}
                yield ToolCall("agent", task | {"run_in_background": False})

    def run_command(self, command: str) -> Play:
        """On a busy machine Qwen Code can lose a quick command's output, so the model looks again."""
        for _ in range(4 if command.startswith(("cat ", "grep ")) else 1):
            call = ToolCall("run_shell_command", {"command": command})
            yield call
            if "Output: (empty)" not in self.script.result_of(call):
                return
