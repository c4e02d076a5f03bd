"""Going over the dials is one yes, in a harness that asks and in one that holds."""

import contextlib

import pytest

from driver import Harness
from screen import Screen
from script import Shell

ENTRY = Shell("echo fixed >> CHANGELOG.md")


@pytest.mark.only("claude")
def test_a_yes_in_the_dialog_covers_the_file_for_the_turn(agent: Harness):
    agent.create({"src/app.py": "", "CHANGELOG.md": ""})
    agent.mixer("save", "preset", "surgical")
    agent.mixer("save", "over", "ask")
    with contextlib.closing(Screen(agent)) as screen:
        screen.wait_for(agent.ready)
        screen.type("Note it.", ENTRY, ENTRY)
        screen.wait_for("change CHANGELOG.md for the rest of the turn", "1. Yes")
        screen.press("Enter")
        screen.wait_for("Done.")
    assert agent.text("CHANGELOG.md") == "fixed\nfixed\n"
    assert agent.board()["scope"]["value"] == ["src/**", "tests/**"]


@pytest.mark.only("codex", "gemini", "opencode")
def test_held_requests_are_approved_and_refused_by_number(agent: Harness):
    agent.create({"src/app.py": "", "CHANGELOG.md": ""})
    agent.command("preset surgical")
    agent.command("over ask")
    other = Shell("echo x > notes.md")

    agent.say("Note it.", ENTRY, other)
    assert [request["id"] for request in agent.board()["held"]] == [1, 2]
    assert agent.command("refuse 2").requests == 0
    turn = agent.command("approve 1", ENTRY, ENTRY, other)

    assert "refused this: change notes.md" in (turn.context or "")
    assert (agent.text("CHANGELOG.md"), agent.text("notes.md")) == ("fixed\nfixed\n", None)
