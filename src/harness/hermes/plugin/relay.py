"""The hooks and the command. Each turns one event of Hermes into one payload for the binary."""

from __future__ import annotations

import json
import logging
import re
import uuid
from contextvars import ContextVar
from typing import Any

from . import binary, calls, host
from .binary import Json, NoAnswer
from .speakers import Recent, Speaker, Speakers, drain

log = logging.getLogger(__name__)

FIX = "Run `agent-mixer doctor`, or switch the plugin off with `hermes plugins disable agent-mixer`."
# The binary looks only at how a prompt starts.
LONGEST_PROMPT = 4096
# A `/background` task on the gateway inherits this from the message that started it.
MESSAGE_CHAT: ContextVar[str] = ContextVar("agent_mixer_chat", default="")
# Holds the dials that Desktop's sheet sets for a chat that has had no prompt.
NEW_CHAT = "hermes-new-chat"


class Relay:
    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self._speakers = Speakers()
        # For each chat, the session that holds its dials.
        self._sessions: Recent[str] = Recent()
        # Our ids for the calls under way. Hermes's may be empty, and repeat from turn to turn.
        self._open: Recent[list[str]] = Recent()

    def command(self, words: str = "", *_: object, **__: object) -> str:
        try:
            payload = {"hook_event_name": "command", "cwd": host.root(), "words": words}
            if chat := host.chat_of_command(self._ctx):
                # Before the chat has a session, its name stands in for one.
                session = chat.session or self._sessions.get(chat.name) or chat.name
                self._arrive(chat.name, session, chat.project, chat.is_in_desktop)
                payload |= {"session_id": session, "project": chat.project}
            reply = binary.send({**payload, "can_go_on": host.cli_chat(self._ctx) is not None})
            if message := reply.get("go_on"):
                self._ctx.inject_message(message)
            answer = str(reply.get("answer") or reply["for_person"])
            return _without_columns(answer) if chat and chat.is_in_desktop else answer
        except Exception as error:
            return f"Agent Mixer: {_cause(error)}. Calls that may write are blocked meanwhile. {FIX}"

    def pre_llm_call(
        self,
        session_id: str = "",
        task_id: str = "",
        turn_id: str = "",
        platform: str = "",
        user_message: object = "",
        **_: object,
    ) -> Json | None:
        speaker = self._helper(session_id, task_id, platform) or self._main(session_id, platform)
        self._speakers.name(speaker, task_id, turn_id).turn = turn_id
        prompt = user_message[:LONGEST_PROMPT] if isinstance(user_message, str) else ""
        self._notify(speaker, "pre_llm_call", project=host.root(), prompt=prompt)
        context = drain(speaker.unheard)
        return {"context": context} if context else None

    def pre_tool_call(
        self,
        tool_name: str = "",
        args: Json | None = None,
        task_id: str = "",
        session_id: str = "",
        turn_id: str = "",
        tool_call_id: str = "",
        **_: object,
    ) -> Json | None:
        # Hermes runs the tool if a hook raises, so nothing may escape from here.
        args = args if isinstance(args, dict) else {}
        try:
            speaker = self._speakers.of_call(task_id, session_id, turn_id)
            key, call = (task_id, tool_call_id, tool_name), uuid.uuid4().hex
            self._open.put(key, [*(self._open.get(key) or []), call])
            facts = calls.describe(tool_name, args, task_id or "default")
            reply = self._send(speaker, "pre_tool_call", tool_name=tool_name, tool_use_id=call, **facts)
        except Exception as error:
            if calls.only_looks(tool_name, args):
                return None
            stop = "This call may write, so it is blocked. Do not try another way; tell the person."
            return {"action": "block", "message": f"Agent Mixer: {_cause(error)}. {stop} {FIX}"}
        if reply["verdict"] == "ask":
            return {"action": "approve", "message": reply["reason"], "rule_key": reply["rule_key"]}
        return {"action": "block", "message": reply["reason"]} if reply["verdict"] == "deny" else None

    def post_tool_call(
        self,
        tool_name: str = "",
        args: Json | None = None,
        task_id: str = "",
        session_id: str = "",
        turn_id: str = "",
        tool_call_id: str = "",
        status: str = "",
        **_: object,
    ) -> None:
        key = (task_id, tool_call_id, tool_name)
        waiting = self._open.take(key)
        if not waiting:
            return
        if waiting[:-1]:
            self._open.put(key, waiting[:-1])
        self._notify(
            self._speakers.of_call(task_id, session_id, turn_id),
            "post_tool_call",
            tool_name=tool_name,
            tool_use_id=waiting[-1],
            status=status,
            background=(args or {}).get("background"),
        )

    def transform_tool_result(
        self,
        result: object = "",
        task_id: str = "",
        session_id: str = "",
        tool_call_id: str = "",
        **_: object,
    ) -> str | None:
        """Carries reports to the model. A call without an id answers a script, so it carries none."""
        speaker = self._speakers.find(task_id, session_id)
        if not (speaker and speaker.unheard and tool_call_id and isinstance(result, str)):
            return None
        report = drain(speaker.unheard)
        try:
            # First, since Hermes cuts a long result short. And still JSON, since Hermes reads it.
            return json.dumps({"agent_mixer": report, **json.loads(result)}, ensure_ascii=False)
        except (ValueError, TypeError):
            return f"{report}\n\n{result}"

    def transform_llm_output(self, response_text: str = "", session_id: str = "", **_: object) -> str | None:
        speaker = self._speakers.find(session_id)
        notices = drain(speaker.person.untold) if speaker and speaker.role == "main" else ""
        return f"{response_text}\n\n{notices}" if notices else None

    def pre_verify(self, session_id: str = "", **_: object) -> Json | None:
        """Fires before a turn that edited code ends. Comments that wait keep it going."""
        speaker = self._speakers.find(session_id)
        try:
            message = speaker and self._send(speaker, "before_stop", can_go_on=True).get("go_on")
        except NoAnswer:
            return None
        return {"action": "continue", "message": message} if message else None

    def on_session_end(self, session_id: str = "", task_id: str = "", **_: object) -> None:
        """Despite its name, this fires at the end of every turn."""
        if speaker := self._speakers.find(task_id, session_id):
            self._notify(speaker, "on_session_end")
            if speaker.role == "main" and session_id not in ("", speaker.session):
                # A compression gave the chat a new id during the turn.
                self._carry(speaker.session, session_id)

    def on_session_reset(
        self, session_id: str = "", old_session_id: str = "", platform: str = "", **_: object
    ) -> None:
        if old_session_id and session_id:
            self._carry(old_session_id, session_id)
        elif platform == "cli" and (chat := host.cli_chat(self._ctx)):
            self._arrive(chat.name, chat.session)

    def subagent_start(
        self,
        parent_session_id: str = "",
        parent_turn_id: str = "",
        child_session_id: str = "",
        child_subagent_id: str = "",
        **_: object,
    ) -> None:
        parent = self._speakers.find(parent_turn_id, parent_session_id) or Speaker(parent_session_id)
        self._speakers.name(parent.helper("subagent"), child_session_id, child_subagent_id)

    def pre_gateway_dispatch(self, event: Any = None, gateway: Any = None, **_: object) -> None:
        """Notes the chat's session before the gateway can replace it, as it does with an idle one."""
        chat = host.chat_of_message(gateway, event)
        MESSAGE_CHAT.set(chat.name if chat else "")
        if chat and chat.session and self._sessions.get(chat.name) is None:
            self._sessions.put(chat.name, chat.session)

    def _helper(self, session: str, task: str, platform: str) -> Speaker | None:
        """The speaker of a turn that no person's prompt began in this session."""
        known = self._speakers.find(task, session)
        if platform == "subagent":
            return known or Speaker(session, "subagent")
        if host.is_background_review():
            return (known or Speaker(session)).helper("review")
        if session.startswith("bg_"):
            cli = host.cli_chat(self._ctx)
            owner = cli.session if cli else self._sessions.get(MESSAGE_CHAT.get())
            if owner:
                return (self._speakers.find(owner) or Speaker(owner)).helper("background")
        return None

    def _main(self, session: str, platform: str) -> Speaker:
        if chat := host.chat_of_turn(self._ctx, platform):
            self._arrive(chat, session, is_in_desktop=platform == "desktop")
        earlier = self._speakers.find(session)
        speaker = (
            earlier if earlier and (earlier.session, earlier.role) == (session, "main") else Speaker(session)
        )
        if channel := host.way_to_person():
            speaker.person.channel = channel
        return self._speakers.name(speaker, session)

    def _arrive(self, chat: str, session: str, project: str = "", is_in_desktop: bool = False) -> None:
        """A chat's dials follow it from session to session, and from its name to its first one."""
        previous = self._sessions.get(chat) or (NEW_CHAT if is_in_desktop else chat)
        if previous == session or self._carry(previous, session, project):
            self._sessions.put(chat, session)

    def _carry(self, previous: str, session: str, project: str = "") -> bool:
        return self._notify(Speaker(session), "session_continued", previous_session_id=previous, cwd=project)

    def _notify(self, speaker: Speaker, event: str, **fields: object) -> bool:
        """Sends an event that there is no way to block, and says whether it arrived."""
        try:
            self._send(speaker, event, **fields)
        except NoAnswer as error:
            log.warning("Agent Mixer: %s. %s", error, FIX)
            return False
        return True

    def _send(self, speaker: Speaker, event: str, cwd: object = "", **fields: object) -> Json:
        root = host.root()
        who = {"session_id": speaker.session, "agent": speaker.role, "turn_id": speaker.turn}
        reply = binary.send({"hook_event_name": event, **who, "root": root, "cwd": cwd or root, **fields})
        if report := reply.get("for_model"):
            speaker.unheard.append(str(report))
        if notice := reply.get("for_person"):
            speaker.person.tell(str(notice))
        # Hermes shows a block only to the model, and the reason names the words that would lift it.
        if reply["verdict"] == "deny":
            speaker.person.tell(str(reply.get("notice") or reply["reason"]))
        return reply


def _without_columns(answer: str) -> str:
    """Desktop sets an answer in a proportional font, where the board's columns would be ragged."""
    if not re.search(r"^Agent Mixer · ", answer, re.MULTILINE):
        return answer
    return re.sub(r"^  (\w+)  +(\S.*?)  +(\S.*)$", r"\1: \2 (\3)", answer, flags=re.MULTILINE)


def _cause(error: Exception) -> str:
    cause = str(error) if isinstance(error, NoAnswer) else f"the Hermes plugin failed ({error!r:.200})"
    return cause.rstrip(".")
