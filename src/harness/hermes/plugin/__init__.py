"""Agent Mixer for Hermes. Written by `agent-mixer install hermes`, which overwrites any edit.

The plugin decides nothing. It tells the binary what happens, with the facts that only Hermes has,
and hands the answer back.
"""

from __future__ import annotations

from typing import Any

from .relay import Relay


def register(ctx: Any) -> None:
    relay = Relay(ctx)
    for hook in (
        relay.pre_llm_call,
        relay.pre_tool_call,
        relay.post_tool_call,
        relay.transform_tool_result,
        relay.transform_llm_output,
        relay.pre_verify,
        relay.on_session_end,
        relay.on_session_reset,
        relay.subagent_start,
        relay.pre_gateway_dispatch,
    ):
        ctx.register_hook(hook.__name__, hook)
    ctx.register_command(
        "mixer",
        relay.command,
        description="Show or turn the dials of this chat",
        args_hint="[edits|scope|lines|deps|preset|diff|undo|help]",
    )
