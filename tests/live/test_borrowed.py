"""Copilot CLI runs the hooks that a project has for Claude Code."""

import contextlib

import pytest

from driver import Harness
from screen import Screen
from script import Delegate, Edit, Write
from test_dials import lines, stopped

pytestmark = pytest.mark.only("copilot")


@pytest.mark.parametrize("with_its_own", [False, True])
def test_a_call_is_judged_once_through_claude_codes_hooks(bare_agent: Harness, with_its_own: bool):
    agent = bare_agent
    agent.mixer("install", "claude", "--project", "--yes")
    if with_its_own:
        agent.install()
    agent.create({"app.py": "a = 1\n"})
    assert "10 of 10" in agent.command("lines 10").output
    helper = Delegate(Write("too_big.txt", lines(6)))

    turn = agent.say("Work.", Write("notes.txt", lines(3)), Edit("app.py", "a = 1\n", "a = 2\n"), helper)

    assert stopped(turn.context or "", "10") and stopped(helper.turn.results[0], "lines", "5")
    assert [agent.text(name) for name in ["notes.txt", "app.py", "too_big.txt"]] == [
        lines(3),
        "a = 2\n",
        None,
    ]
    assert agent.board()["lines"]["used"] == 5
    assert "restored" in agent.command("undo turn").output
    assert (agent.text("notes.txt"), agent.text("app.py")) == (None, "a = 1\n")


def test_claude_codes_command_file_turns_a_dial_on_the_screen(bare_agent: Harness):
    bare_agent.mixer("install", "claude", "--project", "--yes")
    with contextlib.closing(Screen(bare_agent)) as screen:
        screen.wait_for(bare_agent.ready)
        screen.type("/mixer edits plan")
        screen.wait_for("[plan]")
