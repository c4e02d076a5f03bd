"""At the default dials a turn can be seen and taken back."""

import contextlib

import pytest

from driver import Harness
from screen import Screen
from script import Edit, Shell

FILES = {
    "rewrite.py": "open('docs/notes.md', 'w').write('**all** _new_ `here`\\n')\n",
    "pkg/__init__.py": "one = 1\ntwo = 2\n",
    "docs/notes.md": "notes\n",
}
STEPS = (Edit("pkg/__init__.py", "two = 2\n", "two = 2 ** 1\n"), Shell("python3 rewrite.py"))


def is_as_it_was(agent: Harness) -> bool:
    return all(agent.text(name) == text for name, text in FILES.items())


def test_a_turn_is_undone_and_the_model_is_told(agent: Harness):
    agent.commit(FILES)
    agent.say("Tidy up.", *STEPS)
    assert "+two = 2 ** 1" in agent.mixer("diff")

    assert agent.command("undo turn").requests == agent.requests_per_command
    assert is_as_it_was(agent)
    assert "undid your changes to docs/notes.md, pkg/__init__.py" in agent.told("Carry on.")


@pytest.mark.without("droid")
def test_the_receipt_and_the_diff_can_be_read_on_the_screen(agent: Harness):
    agent.commit(FILES)
    with contextlib.closing(Screen(agent)) as screen:
        screen.wait_for(agent.ready)
        screen.type("Tidy up.", *STEPS)
        if not agent.hears_with_results:
            screen.wait_for("Done.")
            screen.type("And now?")
        screen.wait_for("Done.", f"Agent Mixer: turn 1 · 2 files, +2 \u22122 · {agent.spelling} diff")

        screen.type(f"{agent.spelling} diff")
        screen.wait_for("+++ b/pkg/__init__.py", "-two = 2 +two = 2 ** 1", "+**all** _new_ here", "undo turn")
        screen.type(f"{agent.spelling} undo turn")
        screen.wait_for("restored 2 files: docs/notes.md, pkg/__init__.py")
        print(screen.text())
    assert is_as_it_was(agent)
