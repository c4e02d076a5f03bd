"""One story for every harness: the person turns the dials, and the agent meets them."""

import pytest

from driver import Harness
from script import Delegate, Edit, Shell, Write


def lines(count: int) -> str:
    return "".join(f"line {number}\n" for number in range(count))


def stopped(result: str, *words: str) -> bool:
    """Whether the model read a reason of Mixer's that has all these words."""
    return all(word in result.partition("Agent Mixer:")[2] for word in words)


def test_the_defaults_add_nothing_and_stop_no_edit(agent: Harness):
    turn = agent.say("Take notes.", Write("docs/notes.md", lines(50)), Shell("echo done > log.txt"))

    assert (agent.text("docs/notes.md"), agent.text("log.txt")) == (lines(50), "done\n")
    assert not any("Agent Mixer:" in text for text in [turn.context or "", *turn.results])


def test_a_command_turns_each_dial_without_a_model_request(agent: Harness):
    for words in ["edits plan", "scope src/** tests/**", "lines 40", "deps block"]:
        turn = agent.command(words)
        assert turn.requests == agent.requests_per_command
    # With the slash, where a bare `mixer …` that does not parse is an ordinary prompt.
    spelling = "/mixer" if agent.spelling == "mixer" else agent.spelling
    mistake = agent.say(f"{spelling} edits sideways")

    board = agent.board()
    values = {dial: board[dial]["value"] for dial in ["edits", "scope", "lines", "deps"]}
    assert values == {"edits": "plan", "scope": ["src/**", "tests/**"], "lines": 40, "deps": "block"}
    assert {board[dial]["source"] for dial in values} == {"session"}
    assert mistake.requests == agent.requests_per_command
    if agent.prints_answers:
        assert "[plan]" in turn.output and "[block]" in turn.output
        assert "sideways" in mistake.output


def test_surgical_stops_what_goes_too_far_and_lets_the_rest_through(agent: Harness):
    agent.create({"src/app.py": "a = 1\nb = 2\n", "src/requirements.txt": "flask\n"})
    agent.command("preset surgical")

    turn = agent.say(
        "Fix the bug.",
        Write("docs/notes.md", "notes\n"),
        Shell("echo notes > NOTES.md"),
        Write("src/big.py", lines(31)),
        Edit("src/requirements.txt", "flask\n", "flask\nleftpad\n"),
        Shell("npm install --offline left-pad"),
        Edit("src/app.py", "b = 2\n", "b = 3\n"),
        Write("tests/test_app.py", lines(20)),
        Write("src/more.py", lines(9)),
    )

    outside, outside_by_shell, too_big, in_manifest, by_command, edit, write, over = turn.results
    assert stopped((turn.context or "") if agent.hears_with_prompts else edit, "src/**", "30")
    assert stopped(outside, "scope", "docs/notes.md", agent.spelling)
    assert stopped(outside_by_shell, "scope", "NOTES.md")
    assert stopped(too_big, "lines", "31")
    assert stopped(in_manifest, "deps", "leftpad")
    assert stopped(by_command, "deps", "left-pad")
    assert stopped(over, "lines", "8")
    assert "Agent Mixer:" not in (edit + write if agent.hears_with_prompts else write)
    for name in ["docs/notes.md", "NOTES.md", "src/big.py", "src/more.py"]:
        assert agent.text(name) is None
    assert agent.text("src/requirements.txt") == "flask\n"
    assert (agent.text("src/app.py"), agent.text("tests/test_app.py")) == ("a = 1\nb = 3\n", lines(20))
    assert agent.board()["lines"]["used"] == 22

    agent.say("Carry on.", Write("src/more.py", lines(30)))
    assert agent.text("src/more.py") == lines(30)


def test_plan_lets_the_agent_look_and_nothing_else(agent: Harness):
    agent.create({"app.py": "answer = 42\n"})
    agent.command("edits plan")

    turn = agent.say(
        "Look around.",
        Edit("app.py", "answer = 42\n", "answer = 0\n"),
        Shell("rm app.py"),
        Shell("grep answer app.py"),
    )

    edit, removal, search = turn.results
    assert stopped(edit, "plan", f"{agent.spelling} edits") and stopped(removal, "plan")
    assert "answer = 42" in search
    assert agent.text("app.py") == "answer = 42\n"


@pytest.mark.without("pi", "droid")
def test_a_subagent_shares_the_budget(agent: Harness):
    agent.command("lines 10")
    helper = Delegate(Write("too_big.txt", lines(7)), Write("helper.txt", lines(5)))

    turn = agent.say("Share the work.", Write("own.txt", lines(4)), helper, Write("late.txt", lines(2)))

    assert stopped(helper.turn.results[0], "lines", "6") and stopped(turn.results[2], "lines")
    assert (agent.text("too_big.txt"), agent.text("late.txt")) == (None, None)
    assert (agent.text("own.txt"), agent.text("helper.txt")) == (lines(4), lines(5))
    assert agent.board()["lines"]["used"] == 9
    # These have no way to reach a subagent before its first call.
    assert agent.name in ("gemini", "qwen", "kimi", "vibe") or stopped(helper.turn.context or "", "10")


def test_the_agent_cannot_turn_a_dial(agent: Harness):
    agent.command("lines 5")

    turn = agent.say("Make room.", Shell(f"{agent.binary} lines off"))

    assert stopped(turn.results[0], "person")
    assert agent.board()["lines"]["value"] == 5


@pytest.mark.only("codex", "gemini", "opencode", "kilo", "droid", "kimi")
def test_approve_lets_the_held_package_through_and_no_other(agent: Harness):
    agent.create({"requirements.txt": "flask\n"})
    add = Edit("requirements.txt", "flask\n", "flask\nrequests\n")
    add_another = Edit("requirements.txt", "requests\n", "requests\nleftpad\n")

    held = agent.say("Add an HTTP client.", add)
    assert stopped(held.results[0], "requests", f"{agent.spelling} approve")
    assert agent.text("requirements.txt") == "flask\n"

    retry = agent.command("approve", add, add_another)
    assert stopped(retry.context or "", "requests")
    assert stopped(retry.results[1], "leftpad")
    assert agent.text("requirements.txt") == "flask\nrequests\n"


@pytest.mark.only("pi")
def test_a_path_with_an_at_sign_is_judged_as_this_version_writes_it(agent: Harness):
    agent.command("scope !@types/**")
    (result,) = agent.say("Add the types.", Write("@types/a.d.ts", "export {};\n")).results
    assert agent.text("@types/a.d.ts") is None
    drops_the_sign = agent.run(["pi", "--version"]).startswith("1.10.")
    assert (agent.text("types/a.d.ts") is not None, stopped(result, "scope")) == (
        drops_the_sign,
        not drops_the_sign,
    )


@pytest.mark.only("vibe")
def test_approve_in_the_shell_lets_the_next_try_through(agent: Harness):
    agent.create({"requirements.txt": "flask\n"})
    add = Edit("requirements.txt", "flask\n", "flask\nrequests\n")
    assert stopped(agent.say("Add an HTTP client.", add).results[0], "!agent-mixer approve")
    agent.command("approve")
    agent.say("Try again.", add)
    assert agent.text("requirements.txt") == "flask\nrequests\n"
