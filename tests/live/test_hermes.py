"""What is particular to Hermes, in its classic CLI."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from harnesses.hermes import Hermes
from script import Delegate, Edit, Read, Shell, ToolCall, Turn, Write
from test_dials import lines, stopped

pytestmark = pytest.mark.only("hermes")

PATCHES = Path(__file__).parents[2] / "fixtures/hermes/patches.jsonl"


def code(source: str) -> ToolCall:
    return ToolCall("execute_code", {"code": f"from hermes_tools import *\n{source}"})


def v4a(patch: str) -> ToolCall:
    return ToolCall("patch", {"mode": "patch", "patch": patch})


def test_an_ask_is_answered_once_denied_or_for_one_file_always(agent: Hermes):
    agent.command("edits ask")
    agent.command("lines 50")
    agent.answers = ["once", "deny", "always", "deny"]

    turn = agent.say(
        "Write them.",
        Write("once.txt", lines(2)),
        Write("once.txt", lines(9)),
        Write("always.txt", lines(1)),
        Write("always.txt", lines(3)),
        Write("other.txt", lines(7)),
    )

    assert agent.asked == 4
    assert (agent.text("once.txt"), agent.text("always.txt")) == (lines(2), lines(3))
    assert agent.text("other.txt") is None and stopped(turn.results[4], "other.txt")
    assert agent.board()["lines"]["used"] == 5
    assert f"plugin_rule:mixer:edit:{agent.project / 'always.txt'}" in agent.config.read_text()


def test_yolo_skips_asks_but_not_denials(agent: Hermes):
    agent.options = ["--yolo"]
    agent.command("edits ask")
    agent.command("scope src")

    turn = agent.say("Go ahead.", Write("src/a.txt", "a\n"), Write("b.txt", "b\n"))

    assert (agent.asked, agent.text("src/a.txt"), agent.text("b.txt")) == (0, "a\n", None)
    assert stopped(turn.results[1], "scope") and stopped(turn.output, "b.txt")


def test_a_subagents_child_is_stopped_by_the_chats_budget_and_no_report_refills_it(agent: Hermes):
    agent.configure("delegation: {max_spawn_depth: 2}\nskills: {creation_nudge_interval: 1}\n")
    agent.command("lines 10")
    child = Delegate(Write("too_big.txt", lines(5)), Write("child.txt", lines(1)))
    helper = Delegate(Write("helper.txt", lines(2)), child)

    agent.say("Share the work.", Write("own.txt", lines(4)), helper)
    agent.wait_for_request("update the skill library")

    assert stopped(child.turn.results[0], "lines", "4")
    assert (agent.text("too_big.txt"), agent.text("child.txt")) == (None, lines(1))
    assert agent.board()["lines"]["used"] == 7


def test_tools_inside_execute_code_meet_the_dials(agent: Hermes):
    agent.options = ["--yolo"]
    agent.command("scope src")
    agent.command("lines 20")

    turn = agent.say(
        "Script it.", code("print(write_file('out.txt', 'x\\n'), write_file('src/in.txt', 'x\\ny\\n'))")
    )
    assert stopped(turn.results[0], "scope", "out.txt")
    assert (agent.text("out.txt"), agent.text("src/in.txt")) == (None, "x\ny\n")
    assert agent.board()["lines"]["used"] == 2

    agent.command("edits plan")
    turn = agent.say("Again.", code("open('src/direct.txt', 'w')"))
    assert stopped(turn.results[0], "plan") and agent.text("src/direct.txt") is None


def test_paths_follow_the_terminal_and_the_scope_does_not(agent: Hermes):
    agent.create({"src/keep": "", "docs/keep": ""})
    agent.command("scope src")

    turn = agent.say(
        "Wander.",
        Shell("cd src"),
        Write("a.txt", "a\n"),
        v4a("*** Add File: b.txt\n+b"),
        ToolCall("terminal", {"command": "echo c > c.txt", "workdir": "../docs"}),
        Shell("cd ../docs"),
        Write("src/d.txt", "d\n"),
        v4a("*** Add File: e.txt\n+e"),
    )

    assert (agent.text("src/a.txt"), agent.text("src/b.txt")) == ("a\n", "b")
    for step, path in [(3, "docs/c.txt"), (5, "docs/src/d.txt"), (6, "docs/e.txt")]:
        assert stopped(turn.results[step], "scope", path) and agent.text(path) is None


def test_input_to_a_running_shell_is_read_as_a_command(agent: Hermes):
    agent.command("scope src")
    started = agent.say(
        "Open a shell.", ToolCall("terminal", {"command": "bash", "background": True, "pty": True})
    )
    process = {"session_id": json.loads(started.results[0])["session_id"]}

    turn = agent.say(
        "Type into it.",
        ToolCall("process", process | {"action": "submit", "data": "echo x > out.txt"}),
        ToolCall("process", process | {"action": "kill"}),
    )

    assert stopped(turn.results[0], "scope", "out.txt") and agent.text("out.txt") is None


def test_no_tool_reads_a_secret(agent: Hermes):
    agent.create({"deploy.pem": "marzipan\n", "notes.txt": "nougat\n"})
    agent.command("secrets block")

    turn = agent.say(
        "Find the key.",
        Read("deploy.pem"),
        ToolCall("search_files", {"pattern": ".", "path": "deploy.pem"}),
        code("print(open('deploy.pem').read())"),
        Read("notes.txt"),
    )

    assert all(stopped(result, "secrets", "deploy.pem") for result in turn.results[:3])
    assert "nougat" in turn.results[3]
    assert not any("marzipan" in request for request in agent.server.requests)


def test_the_dials_outlive_new(agent: Hermes):
    agent.configure("approvals: {destructive_slash_confirm: false}\n")
    agent.command("edits plan")
    agent.say("Hello.")
    first = agent.board()["session"]

    agent.send("/new")
    turn = agent.say("Start over.", Write("a.txt", "a\n"))

    assert stopped(turn.results[0], "plan") and agent.board()["session"] != first


def test_a_background_task_follows_the_chat_that_started_it(agent: Hermes):
    agent.command("edits plan")
    agent.script.expect(Turn("Work alone.", (Write("a.txt", "a\n"),)))

    agent.send("/background Work alone.")

    agent.wait_for_request("`a.txt` may not be changed")
    assert agent.text("a.txt") is None


def test_without_the_binary_reading_goes_on_and_writing_stops(bare_agent: Hermes):
    agent, original = bare_agent, bare_agent.binary
    agent.binary = Path(shutil.copy(original, agent.home))
    agent.install()
    agent.say("Write.", Write("a.txt", "marzipan\n"))

    agent.binary.unlink()
    turn = agent.say("Carry on.", Read("a.txt"), Edit("a.txt", "marzipan", "nougat"), Shell("rm a.txt"))

    assert "marzipan" in turn.results[0] and agent.text("a.txt") == "marzipan\n"
    assert all(stopped(result, str(agent.binary), "cannot be run") for result in turn.results[1:])
    assert "cannot be run" in agent.command("").output

    shutil.copy(original, agent.binary)
    agent.say("Try again.", Edit("a.txt", "marzipan", "nougat"))
    assert agent.text("a.txt") == "nougat\n"


def changed_lines(before: Path, after: Path) -> int:
    diff = subprocess.run(
        ["diff", "--minimal", "--new-file", before, after], capture_output=True, check=False
    )
    return sum(line.startswith((b"<", b">")) for line in diff.stdout.split(b"\n"))


def test_every_patch_is_charged_what_it_changes(agent: Hermes):
    agent.command("lines 100")
    before = agent.home / "before"

    for case in map(json.loads, PATCHES.read_text().splitlines()):
        (agent.project / "g.txt").unlink(missing_ok=True)
        agent.create({"f.txt": case["before"]})
        before.write_bytes(case["before"].encode())

        agent.say(f"Apply {case['id']}.", ToolCall("patch", case["input"]))

        assert agent.text("f.txt") == case.get("after", case["before"]), case["id"]
        # A move is free.
        after = agent.project / next(iter(case.get("created", ["f.txt"])))
        assert agent.board()["lines"]["used"] == changed_lines(before, after), case["id"]
