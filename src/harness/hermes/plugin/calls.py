"""The facts about a tool call that only Hermes has."""

from __future__ import annotations

import os

from . import host, preview
from .binary import Json

# These go on working while the binary gives no answer. Any other tool may write.
LOOKING = (
    "read_file search_files read_terminal session_search skill_view skills_list todo todo_list clarify "
    "web_search web_extract x_search vision_analyze browser_snapshot tool_search tool_describe"
)
# One tool, by its old name and its new.
PROCESS = ("process", "process_manage")


def only_looks(tool: str, args: Json) -> bool:
    if tool in PROCESS:
        return args.get("action") in ("list", "poll", "log", "wait")
    return tool in LOOKING.split()


def describe(tool: str, args: Json, task: str) -> Json:
    """The payload's fields for this call. `cwd` is where its relative paths start."""
    facts = _places(tool, args, task)
    files = _preview(tool, args, facts) if tool in ("write_file", "patch") and host.is_local(task) else None
    return facts | ({"tool_input": args} if files is None else {"files": files})


def _places(tool: str, args: Json, task: str) -> Json:
    """Hermes keeps three ideas of the current folder, and each tool goes by one of them."""
    if tool == "terminal":
        return {"cwd": _command_folder(args, task)}
    if tool in PROCESS:
        command, folder = host.process(str(args.get("session_id", "")))
        return {"cwd": folder or host.terminal_folder(task), "process_command": command}
    through_shell = tool in ("read_file", "search_files") or tool == "patch" and args.get("mode") == "patch"
    facts = {"cwd": host.shell_folder(task) if through_shell else host.resolve(".", task)}
    if isinstance(path := args.get("path"), str) and path:
        facts["path"] = _target(path, task)
    return facts


def _command_folder(args: Json, task: str) -> str:
    workdir = args.get("workdir")
    if not isinstance(workdir, str) or not workdir:
        return host.terminal_folder(task)
    start = os.getcwd() if _flag(args.get("background")) else host.shell_folder(task)
    return os.path.join(start, os.path.expanduser(workdir))


def _target(path: str, task: str) -> str:
    """The file, spelt as in the call if that leads to it: the secrets guard goes by both names."""
    real = host.resolve(path, task)
    spelt = os.path.join(host.resolve(".", task), os.path.expanduser(path))
    return spelt if os.path.realpath(spelt) == real else real


def _preview(tool: str, args: Json, facts: Json) -> list[Json] | None:
    match tool, {"mode": "replace"} | args | {"path": facts.get("path")}:
        case "write_file", {"path": str(path), "content": str(content)}:
            return preview.write(path, content)
        case "patch", {"mode": "replace", "path": str(path), "old_string": str(old), "new_string": str(new)}:
            return preview.replace(path, old, new, _flag(args.get("replace_all")))
        case "patch", {"mode": "patch", "patch": str(patch)}:
            return preview.v4a(facts["cwd"], patch)
    return None


def _flag(value: object) -> bool:
    """Hooks see an argument before Hermes turns "false" into False. Any other text counts as true."""
    return bool(value) and str(value).strip().lower() != "false"
