"""Comments at the two ends of a turn, where harnesses differ most."""

import contextlib
import json

import pytest

from driver import Harness
from screen import Screen
from script import News, ToolCall, Write


@pytest.mark.only("claude", "codex", "copilot", "gemini", "hermes", "pi", "qwen", "droid", "vibe")
def test_a_comment_keeps_the_turn_from_ending(agent: Harness, monkeypatch: pytest.MonkeyPatch):
    scripted = agent.script.next_call
    late = ["Said at the last moment."]

    def comment_before_the_end(news: News) -> ToolCall | None:
        call = scripted(news)
        if call is None and news.results and late:
            agent.mixer("comment", "app.py:1", late.pop())
            agent.mixer("send")
        return call

    monkeypatch.setattr(agent.script, "next_call", comment_before_the_end)
    agent.say("Start.", Write("app.py", "a = 1\n"))
    assert any("Said at the last moment." in json.dumps(request) for request in agent.server.requests)
    assert agent.board()["comments"] == []
    assert "last moment" not in (agent.say("Go on.").context or "").rpartition("Go on.")[2]


@pytest.mark.only("claude", "codex", "copilot", "gemini", "qwen", "opencode", "droid", "kilo", "kimi")
def test_send_in_a_prompt_goes_on_to_the_model(agent: Harness):
    agent.create({"app.py": "a = 1\n"})
    assert agent.command("comment app.py:1 Name it.").requests == agent.requests_per_command
    assert agent.command("send").requests > 0
    assert any("the person's comment" in json.dumps(request) for request in agent.server.requests)


@pytest.mark.only("hermes", "pi")
def test_send_on_the_screen_starts_a_turn(agent: Harness):
    agent.create({"app.py": "a = 1\n"})
    with contextlib.closing(Screen(agent)) as screen:
        screen.wait_for(agent.ready)
        screen.type("/mixer comment app.py:1 Name it.")
        screen.wait_for("is a draft")
        screen.type("/mixer send")
        screen.wait_for("Done.")
    assert any("the person's comment" in json.dumps(request) for request in agent.server.requests)
