"""The tools that a harness has offered its model, and whether Mixer's adapter lists each."""

from __future__ import annotations

import json
from collections.abc import Iterator

from driver import Harness
from server import Json

#: Arguments about which Mixer speaks up under plan, if it does not know the tool.
ARGUMENTS = {"command": "true", "path": "README.md"}
SIGNS = ("Mixer does not know", "by its name")


def names_in(tools: list[Json]) -> Iterator[str]:
    """Each model API nests them in a way of its own."""
    for tool in tools:
        if members := tool.get("tools") or tool.get("functionDeclarations"):
            yield from names_in(members)
        elif name := tool.get("function", tool).get("name"):
            yield name


def offered_tools(agent: Harness) -> set[str]:
    names: set[str] = set()
    for request in map(json.loads, agent.server.requests):
        for holder in [request, *request.get("input", [])]:
            names.update(names_in(holder.get("tools") or []))
    return {agent.hooked_as.get(name, name) for name in names}


def unlisted_tools(agent: Harness) -> list[str]:
    """Asks the hook about each, in a session of its own."""
    agent.mixer("--session", "tools", "edits", "plan")

    def is_unlisted(tool: str) -> bool:
        call = {"tool_name": tool, "tool_use_id": tool, "tool_input": ARGUMENTS}
        payload = {"hook_event_name": agent.before_event, "session_id": "tools", **call}
        # A listed tool may lack its arguments, for which the hook exits with 2.
        hook = ["sh", "-c", '"$0" hook "$1" || true', str(agent.binary), agent.name]
        reply = agent.run(hook, json.dumps(payload))
        return any(sign in reply for sign in SIGNS)

    tools = offered_tools(agent)
    assert tools and is_unlisted("frobnicate")
    return sorted(filter(is_unlisted, tools))
