"""What `install` writes is what each harness runs, and `doctor` agrees with the harness."""

import json
import shutil

import pytest

from driver import Harness
from script import Write

pytestmark = pytest.mark.without("hermes", "kimi")


def test_a_user_and_a_project_install_together_charge_a_call_once(agent: Harness):
    # Another command, or Claude Code and Gemini CLI would run only one of the two.
    folder = agent.home / "the person's tools"
    folder.mkdir()
    agent.binary = shutil.copy(agent.binary, folder / "agent-mixer")
    agent.install("--project")
    agent.mixer("save", "lines", "10")

    turn = agent.say("Take notes.", Write("notes.txt", "one\ntwo\nthree\n"))

    assert agent.text("notes.txt") == "one\ntwo\nthree\n"
    assert agent.board()["lines"]["used"] == 3
    assert "warning:" not in turn.output and "Invalid" not in turn.output
    report = json.loads(agent.mixer("doctor", "--json"))
    checkup = next(checkup for checkup in report["harnesses"] if checkup["name"] == agent.name)
    assert len(checkup["files"]) == 2
    assert checkup["trusted"] and checkup["proven"] and checkup["last_turn"]


def test_a_project_install_works_alone_until_it_is_uninstalled(bare_agent: Harness):
    agent = bare_agent
    agent.install("--project")
    agent.mixer("save", "edits", "plan")

    agent.say("Take notes.", Write("notes.txt", "notes\n"))
    assert agent.text("notes.txt") is None

    agent.mixer("uninstall", agent.name, "--project", "--yes")
    agent.restart()
    agent.say("Try again.", Write("notes.txt", "notes\n"))
    assert agent.text("notes.txt") == "notes\n"
