"""Everything that reaches into Hermes's internals.

None of it is public API, and people run newer builds than the one this was tested with. So every
function has an answer for the day that an import or an attribute is gone.
"""

from __future__ import annotations

import importlib
import inspect
import logging
import os
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

log = logging.getLogger(__name__)


def _call(modules: str, name: str, *arguments: Any) -> Any:
    """The result of the function in the first of the modules that has it, else None."""
    for module in modules.split():
        try:
            return getattr(importlib.import_module(module), name)(*arguments)
        except Exception as error:
            log.debug("%s.%s is of no use: %r", module, name, error)
    return None


def _method(owner: Any, name: str, *arguments: Any) -> Any:
    try:
        return getattr(owner, name)(*arguments)
    except Exception as error:
        log.debug("%s is of no use: %r", name, error)
        return None


def _callers() -> Iterator[Mapping[str, Any]]:
    """The local variables of the few frames of Hermes that called the plugin, nearest first."""
    frame, left = inspect.currentframe(), 4
    while frame is not None and left > 0:
        if frame.f_globals.get("__package__") != __package__:
            left -= 1
            yield frame.f_locals
        frame = frame.f_back


# Paths


def root() -> str:
    """The project folder. A `cd` does not move it."""
    return str(_call("agent.runtime_cwd", "resolve_agent_cwd") or os.getcwd())


def is_local(task: str) -> bool:
    """Whether the tools work on this machine's disk, and not in a container or over SSH."""
    backend = _call("tools.file_tools_paths tools.file_tools", "_terminal_env_type_for_task", task)
    return str(backend or os.environ.get("TERMINAL_ENV") or "local").lower() == "local"


def resolve(path: str, task: str) -> str:
    """The file that `write_file` and a replacing `patch` mean by this path."""
    real = _call("tools.file_tools_paths tools.file_tools", "_resolve_path_for_task", path, task)
    return str(real or os.path.join(_recorded_folder(task) or root(), os.path.expanduser(path)))


def terminal_folder(task: str) -> str:
    """Where a command without `workdir` starts."""
    key = _call("tools.approval", "get_current_session_key", "") or task
    return _recorded_folder(key) or resolve(".", task)


def shell_folder(task: str) -> str:
    """Where the last command ended. Reads, V4A headers and a relative `workdir` start here."""
    # For another backend, asking would start its container.
    operations = _call("tools.file_tools", "_get_file_ops", task) if is_local(task) else None
    return str(getattr(getattr(operations, "env", None), "cwd", None) or terminal_folder(task))


def _recorded_folder(key: str) -> str:
    return str(_call("tools.terminal_tool", "get_session_cwd", key) or "")


def process(identifier: str) -> tuple[str, str]:
    """The command and the folder that a background process was started with."""
    registry = _call("tools.process_registry", "__getattribute__", "process_registry")
    found = _method(registry, "get", identifier)
    return str(getattr(found, "command", "")), str(getattr(found, "cwd", None) or "")


# Patches


def replace(text: str, old: str, new: str, everywhere: bool) -> str | None:
    """The text after Hermes's fuzzy matcher has had its way. None if it finds no single match."""
    match _call("tools.fuzzy_match", "fuzzy_find_and_replace", text, old, new, everywhere):
        case (str(result), int(count), _, None, *_) if count > 0:
            return result
    return None


def apply_v4a(patch: str, files: object) -> bool:
    """Has Hermes apply a patch through `files`, and says whether all of it applied."""
    match _call("tools.patch_parser", "parse_v4a_patch", patch):
        case (list(operations), None):
            result = _call("tools.patch_parser", "apply_v4a_operations", operations, files)
            return bool(getattr(result, "success", False))
    return False


# Chats


@dataclass(frozen=True)
class Chat:
    """A place where a person types. It outlives its sessions."""

    name: str
    # Empty while the gateway has made no session for the chat.
    session: str = ""
    # Empty where it is not known.
    project: str = ""
    is_in_desktop: bool = False


def chat_of_command(ctx: Any) -> Chat | None:
    """The chat in which the command now running was typed.

    The handler is given only the words, and HERMES_SESSION_ID may name another chat.
    """
    for variables in _callers():
        if isinstance(key := variables.get("_quick_key"), str):
            return _gateway_chat(variables.get("self"), key)
        if "session" in variables and isinstance(request := variables.get("params"), dict):
            return _tui_chat(variables["session"], request)
    if key := _bound("HERMES_SESSION_KEY"):
        window = _bound("HERMES_UI_SESSION_ID")
        return Chat(window, key) if window else Chat(key)
    return cli_chat(ctx)


def chat_of_turn(ctx: Any, platform: str) -> str:
    """The name of the chat whose turn runs on this thread. Empty for a run that has none."""
    if platform == "cli":
        return chat.name if (chat := cli_chat(ctx)) else ""
    return _bound("HERMES_UI_SESSION_ID") or _bound("HERMES_SESSION_KEY")


def chat_of_message(gateway: Any, event: Any) -> Chat | None:
    key = _method(gateway, "_session_key_for_source", getattr(event, "source", None))
    return _gateway_chat(gateway, key) if isinstance(key, str) else None


def cli_chat(ctx: Any) -> Chat | None:
    cli = getattr(getattr(ctx, "_manager", None), "_cli_ref", None)
    session = getattr(cli, "session_id", None)
    return Chat("cli", session, root()) if isinstance(session, str) and session else None


def _gateway_chat(gateway: Any, key: str) -> Chat:
    session = _method(getattr(gateway, "session_store", None), "peek_session_id", key)
    return Chat(key, session if isinstance(session, str) else "", root())


def _tui_chat(session: Any, request: Mapping[str, Any]) -> Chat | None:
    if not isinstance(session, dict) or not session.get("session_key"):
        return None
    window = str(request.get("session_id") or session["session_key"])
    return Chat(
        window, str(session["session_key"]), str(session.get("cwd") or ""), session.get("source") == "desktop"
    )


def _bound(name: str) -> str:
    """A value bound to this thread's chat. One from the environment could be any chat's."""
    value = _call("gateway.session_context", "get_session_env", name)
    return value if isinstance(value, str) and value != os.environ.get(name) else ""


def is_background_review() -> bool:
    flagged = _call("tools.skill_provenance", "is_background_review")
    return bool(flagged) or threading.current_thread().name == "bg-review"


def way_to_person() -> Callable[[str], bool] | None:
    """How the agent whose turn is starting shows its person a notice. It says whether it still could."""
    agents = (variables.get("agent") for variables in _callers())
    # Weak, so that the plugin keeps no finished agent alive.
    agent = next((weakref.ref(agent) for agent in agents if hasattr(agent, "_emit_warning")), None)
    if agent is None:
        return None
    # Desktop drops a warning, and the TUI shows it for a moment. Both keep a review's summary in the chat.
    ways = ["background_review_callback"] if _bound("HERMES_UI_SESSION_ID") else []

    def show(notice: str) -> bool:
        for name in [*ways, "_emit_warning"]:
            if callable(way := getattr(agent(), name, None)):
                way(notice)
                return True
        return False

    return show
