"""The status line in Claude Code's own screen, set up as the docs say."""

import contextlib
import json
import shlex

import pytest

from driver import Harness
from screen import Screen
from script import Write


@pytest.mark.only("claude")
def test_it_follows_the_dials_and_the_budget(agent: Harness) -> None:
    settings = agent.home / ".claude/settings.json"
    line = {"type": "command", "command": shlex.join([str(agent.binary), "status"]), "refreshInterval": 2}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"statusLine": line}))
    with contextlib.closing(Screen(agent)) as screen:
        screen.wait_for(agent.ready, "auto · anywhere · lines off · deps ask")
        screen.type("/mixer preset surgical")
        screen.wait_for("auto · src/** +1 · 30 left · deps ask")
        screen.type("Write it down.", Write("src/notes.txt", "one\ntwo\n"))
        screen.wait_for("· 28 left ·")
