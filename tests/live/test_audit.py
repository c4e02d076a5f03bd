"""What a script did is seen, the agent is held, and `undo` puts it back."""

from driver import Harness
from script import Shell

REWRITE = "import sys\nopen(sys.argv[1], 'w').write('rewritten\\n')\n"


def test_a_stray_is_reported_held_and_undone(agent: Harness):
    agent.commit({"src/rewrite.py": REWRITE, "src/app.py": "app\n", "docs/notes.md": "committed\n"})
    uncommitted = "committed\r\nnot yet, café"
    agent.create({"docs/notes.md": uncommitted})
    agent.command("scope src/**")

    turn = agent.say(
        "Tidy up.",
        Shell("python3 src/rewrite.py docs/notes.md"),
        Shell("python3 src/rewrite.py src/app.py"),
    )

    report, held = (result.partition("Agent Mixer:")[2] for result in turn.results)
    assert not agent.hears_with_results or "docs/notes.md" in report and "undo" in report
    assert held and agent.text("src/app.py") == "app\n"
    assert agent.text("docs/notes.md") == "rewritten\n"

    assert agent.command("undo").requests == agent.requests_per_command
    assert agent.text("docs/notes.md") == uncommitted
