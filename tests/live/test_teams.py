"""A team's policy in a headless run, in the real pre-commit, and after a read from outside."""

import json
import shutil
from pathlib import Path

import pytest

from driver import Harness
from script import Shell, Step, Turn, Write

FILES = {"src/app.py": "", "stray.sh": "echo x > notes.md\n"}


def under_run(agent: Harness, monkeypatch: pytest.MonkeyPatch, *steps: Step) -> tuple[int, Turn]:
    """One turn of a harness that `agent-mixer run` starts, and the status of that."""
    start, status = agent.run, agent.home / "status"
    shell = ["sh", "-c", '"$@"; echo $? > "$0"', str(status)]
    mixer = [str(agent.binary), "run", "--preset", "surgical", "--report", str(agent.home / "report"), "--"]
    with monkeypatch.context() as patch:
        patch.setattr(agent, "run", lambda command, stdin: start(shell + mixer + command, stdin))
        turn = agent.say("Fix it.", *steps)
    return int(status.read_text()), turn


@pytest.mark.only("claude", "codex")
def test_a_clean_run_exits_0_and_one_with_a_stray_1(agent: Harness, monkeypatch: pytest.MonkeyPatch):
    agent.commit(FILES)
    status, turn = under_run(agent, monkeypatch, Write("src/new.py", "x = 1\n"), Write("notes.md", "x\n"))
    report = json.loads((agent.home / "report").read_text())
    assert (status, agent.text("notes.md")) == (0, None)
    assert "1 file, +1" in turn.output
    assert [denied["stage"] for denied in report["denied"]] == ["scope"]

    status, turn = under_run(agent, monkeypatch, Shell("sh stray.sh"))
    assert status == 1
    assert "changed against the dials: notes.md" in turn.output


@pytest.mark.only("claude", "codex")
def test_a_run_without_hooks_exits_1(bare_agent: Harness, monkeypatch: pytest.MonkeyPatch):
    status, turn = under_run(bare_agent, monkeypatch, Shell("true"))
    assert status == 1
    assert "no hook fired" in turn.output


@pytest.mark.only("claude", "codex")
def test_taint_holds_a_write_after_a_fetch(agent: Harness):
    agent.mixer("save", "taint", "ask")
    # By a name that curl maps to the test's own server, since loopback by itself is not outside.
    fetch = Shell(f"curl -s --connect-to ::127.0.0.1:{agent.server.server_port} http://pages.test/orders")

    turn = agent.say("Look it up.", Write("before.md", "x\n"), fetch, Write("after.md", "x\n"))

    assert "{}" in turn.results[1]
    assert "has read from outside (curl" in turn.results[2]
    assert (agent.text("before.md"), agent.text("after.md")) == ("x\n", None)


@pytest.mark.only("claude")
def test_pre_commit_stops_a_protected_change(bare_agent: Harness):
    dev = bare_agent
    dev.env["PATH"] += f":{dev.binary.parent}"
    dev.commit({".pre-commit-hooks.yaml": (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()})
    hooks = shutil.copytree(dev.project, dev.home / "hooks")
    rev = dev.run(["git", "rev-parse", "HEAD"]).strip()
    config = {"repos": [{"repo": str(hooks), "rev": rev, "hooks": [{"id": "agent-mixer"}]}]}
    dev.commit({".pre-commit-config.yaml": json.dumps(config), ".agent-mixer.toml": 'protect = ["vendor"]\n'})
    dev.run(["pre-commit", "install"])

    dev.commit({"src/app.py": "x = 1\n"})
    with pytest.raises(AssertionError, match="`vendor/lib.py` is protected"):
        dev.commit({"vendor/lib.py": "x = 1\n"})
