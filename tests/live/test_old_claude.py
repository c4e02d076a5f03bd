"""Claude Code before 2.1.101 ignores a whole settings file for one event that it does not know."""

import json
from pathlib import Path

import pytest

from driver import Harness
from script import Shell, Write
from test_dials import stopped

pytestmark = pytest.mark.only("claude")
OLD_PROGRAMS = Path(__file__).parents[2] / "target/live/old/node_modules/.bin"


def test_after_a_downgrade_doctor_objects_and_an_install_mends_it(agent: Harness):
    settings = agent.home / ".claude/settings.json"
    own_rule = {"permissions": {"deny": ["Bash(cat:*)"]}}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | own_rule))
    agent.create({"private.txt": "swordfish\n"})
    agent.mixer("save", "edits", "plan")
    agent.env["PATH"] = f"{OLD_PROGRAMS}:{agent.env['PATH']}"
    assert "2.1.87 ignores all of" in agent.run([str(agent.binary), "doctor"], may_fail=True)

    agent.install()
    turn = agent.say("Take notes.", Write("notes.txt", "notes\n"), Shell("cat private.txt"))

    assert stopped(turn.results[0], "plan") and agent.text("notes.txt") is None
    assert "swordfish" not in turn.results[1]
    assert "No problem found" in agent.mixer("doctor")
