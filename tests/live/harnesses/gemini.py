"""Gemini CLI, and the Gemini API."""

from __future__ import annotations

import json

from driver import SHARED_CACHE, Harness
from script import Delegate, Edit, News, Play, Read, Shell, Step, ToolCall, Write
from server import Json, Response, event_stream

# A fixed model switches off the request that would choose one.
PROGRAM = ["gemini", "--yolo", "--model", "gemini-2.5-pro"]


class Gemini(Harness):
    name = "gemini"
    before_event = "BeforeTool"
    ready = "Type your message"

    resumable = False

    def variables(self) -> dict[str, str]:
        return {
            "GOOGLE_GEMINI_BASE_URL": self.server.url,
            "GEMINI_API_KEY": "dummy",
            # Stands in for a setting, so that settings.json holds only what `install` wrote.
            "GEMINI_CLI_AUTH_OVERRIDE": "gemini-api-key",
            # Saves starting Node twice for each prompt.
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "NODE_COMPILE_CACHE": str(SHARED_CACHE / "node"),
        }

    def install(self, *options: str) -> None:
        super().install(*options)
        self.trust()

    def trust(self) -> None:
        """Stores a person's answer to the question whether they trust the folder."""
        (self.home / ".gemini").mkdir(exist_ok=True)
        rules = {str(self.project): "TRUST_FOLDER"}
        (self.home / ".gemini/trustedFolders.json").write_text(json.dumps(rules))

    def send(self, prompt: str) -> str:
        if not self.resumable:
            # A session whose prompts were all blocked cannot be resumed, yet its transcript holds the id.
            for transcript in self.home.glob(f".gemini/tmp/*/chats/session-*-{self.session_id[:8]}.jsonl"):
                transcript.unlink()
        session = ["--resume" if self.resumable else "--session-id", self.session_id]
        return self.run([*PROGRAM, *session, f"--prompt={prompt}"])

    def interactive(self) -> list[str]:
        return PROGRAM

    def calls_for(self, step: Step) -> Play:
        match step:
            case Write(path, content):
                yield ToolCall("write_file", {"file_path": path, "content": content})
            case Edit(path, old, new):
                change = {"instruction": "Edit.", "old_string": old, "new_string": new}
                yield ToolCall("replace", {"file_path": path} | change)
            case Read(path):
                yield ToolCall("read_file", {"file_path": path})
            case Shell(command):
                yield ToolCall("run_shell_command", {"command": command})
            case Delegate():
                yield ToolCall("invoke_agent", {"agent_name": "generalist", "prompt": step.turn.prompt})

    def respond(self, path: str, request: Json) -> Response:
        if path.endswith(":countTokens"):
            return Response(json.dumps({"totalTokens": 1}))
        if not path.endswith(":streamGenerateContent"):
            return Response(json.dumps(candidate({"text": "{}"})))
        self.resumable = True
        call = self.script.next_call(news(request["contents"][-1]["parts"]))
        if call is None and "complete_task" in offered_tools(request):
            call = ToolCall("complete_task", {"result": {"response": "Done."}})
        if call is None:
            return event_stream([candidate({"text": "Done."})])
        function = {"id": call.id, "name": call.tool, "args": call.input}
        return event_stream([candidate({"functionCall": function})])


def offered_tools(request: Json) -> list[str]:
    groups = request.get("tools", [])
    return [tool["name"] for group in groups for tool in group.get("functionDeclarations", [])]


def candidate(part: Json) -> Json:
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    }


def news(parts: list[Json]) -> News:
    answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
    # Gemini CLI may put the tool's name before the id that it was given.
    results = {
        answer["id"][answer["id"].rfind("call_") :]: "\n".join(map(str, answer["response"].values()))
        for answer in answers
    }
    return News("\n".join(part["text"] for part in parts if "text" in part), results)
