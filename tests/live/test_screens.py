"""What the person sees in each harness's interactive screen."""

import contextlib
from collections.abc import Iterator

import pytest

from driver import Harness
from screen import Screen
from script import Edit, Write


@pytest.fixture
def screen(agent: Harness) -> Iterator[Screen]:
    with contextlib.closing(Screen(agent)) as screen:
        screen.wait_for(agent.ready)
        yield screen
        print(screen.text())


@pytest.mark.without("hermes", "droid")
def test_the_board_and_a_denial_show_with_their_globs_whole(agent: Harness, screen: Screen):
    agent.create({"src/app.py": "", "tests/test_app.py": ""})

    screen.type(f"{agent.spelling} preset surgical")
    screen.wait_for("[auto] ask review plan", "src/** tests/**", "allow [ask] block")
    assert agent.requests_per_command or not any("preset surgical" in sent for sent in agent.server.requests)

    screen.type("Write it down.", Write("docs/__init__.py", "notes\n"))
    if agent.name == "vibe":
        # Its screen shows no reason with a denial.
        screen.wait_for("Denied tool", "Done.")
        screen.type(f"{agent.spelling} log")
        screen.wait_for("docs/__init__.py is outside the scope (src/**, tests/**)")
    else:
        screen.wait_for("Done.", "(src/**, tests/**)", f"{agent.spelling} scope add docs/__init__.py")
    assert agent.text("docs/__init__.py") is None


@pytest.mark.only("claude", "copilot", "qwen", "pi")
def test_an_ask_opens_a_dialog_and_yes_lets_the_edit_through(agent: Harness, screen: Screen):
    agent.create({"requirements.txt": "flask\n"})

    screen.type("Add an HTTP client.", Edit("requirements.txt", "flask\n", "flask\nrequests\n"))
    screen.wait_for("Agent Mixer:", "/mixer deps allow", "Yes")
    print(screen.text())
    assert agent.text("requirements.txt") == "flask\n"

    screen.press("Enter")
    screen.wait_for("Done.")
    assert agent.text("requirements.txt") == "flask\nrequests\n"


@pytest.mark.only("opencode")
def test_an_ask_is_held_and_approve_lets_the_edit_through(agent: Harness, screen: Screen):
    agent.create({"requirements.txt": "flask\n"})
    add = Edit("requirements.txt", "flask\n", "flask\nrequests\n")

    screen.type("Add an HTTP client.", add)
    screen.wait_for("Done.", "/mixer approve")
    assert agent.text("requirements.txt") == "flask\n"

    screen.type("/mixer approve", add)
    screen.wait_until(lambda: agent.text("requirements.txt") == "flask\nrequests\n", "the edit was not made")


@pytest.mark.only("claude", "qwen", "pi")
def test_a_refused_edit_gives_its_lines_back(agent: Harness, screen: Screen):
    agent.mixer("save", "edits", "ask")
    agent.mixer("save", "lines", "10")

    screen.type("Write it down.", Write("notes.md", "one\ntwo\n"))
    screen.wait_for("Agent Mixer:", "Yes")
    assert agent.board()["lines"]["used"] == 2

    screen.press("Escape")
    screen.wait_until(lambda: agent.board()["lines"]["used"] == 0, "the lines did not come back")
    assert agent.text("notes.md") is None


@pytest.mark.without("hermes", "droid")
def test_the_dials_survive_clear(agent: Harness, screen: Screen):
    screen.type(f"{agent.spelling} edits plan")
    screen.wait_for("[plan]", *["Done."] * agent.requests_per_command)
    before = agent.board()["session"]

    screen.type("/clear" if agent.name in ("claude", "copilot", "gemini", "qwen") else "/new")
    screen.wait_until(lambda: "[plan]" not in screen.text(), "the screen was not cleared")
    screen.type("Write it down.", Write("notes.md", "notes\n"))
    screen.wait_for("Done.")

    assert agent.board()["session"] != before
    assert agent.text("notes.md") is None
