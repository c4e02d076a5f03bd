"""The essentials, in one conversation for each harness. It has few prompts, since each costs a start."""

import pytest

from driver import Harness
from offered import unlisted_tools
from script import Edit, Shell, Write
from test_dials import stopped

FILES = {
    "src/app.py": "a = 1\nb = 2\n",
    "src/rewrite.py": "open('docs/notes.md', 'w').write('rewritten\\n')\n",
    "docs/notes.md": "committed\n",
}
#: Git cannot bring this back, so only the journal can.
UNCOMMITTED = {"docs/notes.md": "committed\r\nnot yet, café"}


@pytest.mark.essential
def test_a_turn_is_bounded_audited_and_taken_back(agent: Harness):
    agent.commit(FILES)
    agent.create(UNCOMMITTED)

    assert agent.command("scope src/**").requests == agent.requests_per_command
    scope = agent.board()["scope"]
    assert (scope["value"], scope["source"]) == (["src/**"], "session")

    turn = agent.say(
        "Tidy up.",
        Write("docs/plan.md", "plan\n"),
        Edit("src/app.py", "b = 2\n", "b = 3\n"),
        Write("src/new.py", "c = 4\n"),
        Shell("python3 src/rewrite.py"),
    )
    outside, edit, write, script = turn.results
    assert stopped((turn.context or "") if agent.hears_with_prompts else edit, "src/**")
    assert stopped(outside, "scope", "docs/plan.md") and agent.text("docs/plan.md") is None
    assert "Agent Mixer:" not in (edit + write if agent.hears_with_prompts else write)
    assert (agent.text("src/app.py"), agent.text("src/new.py")) == ("a = 1\nb = 3\n", "c = 4\n")
    assert agent.text("docs/notes.md") == "rewritten\n"
    assert stopped(script if agent.hears_with_results else agent.told("Well?"), "docs/notes.md")

    assert agent.command("undo turn").requests == agent.requests_per_command
    assert {name: agent.text(name) for name in FILES} == FILES | UNCOMMITTED
    assert agent.text("src/new.py") is None

    assert stopped(agent.told("Carry on."), "src/app.py", "src/new.py", "docs/notes.md")

    agent.command("comment src/app.py:2 Why isn't this named?")
    agent.mixer("send")
    comment = agent.told("See my comment.")
    assert comment.count("src/app.py:2") == 1 and "b = 2" in comment and "this named?" in comment
    assert agent.board()["comments"] == []

    assert unlisted_tools(agent) == []
