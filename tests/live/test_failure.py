"""What the harnesses do when Mixer cannot answer, or the model speaks in the person's place."""

import shutil

import pytest

from driver import Harness
from script import Delegate, Write


@pytest.mark.only("copilot", "opencode", "qwen", "pi", "kilo", "droid", "kimi", "vibe")
def test_without_the_binary_a_prompt_goes_through_and_a_write_does_not(bare_agent: Harness):
    agent = bare_agent
    agent.binary = shutil.copy(agent.binary, agent.home / "agent-mixer")
    agent.install()
    agent.binary.unlink()

    turn = agent.say("Take notes.", Write("notes.txt", "notes\n"))

    assert turn.context and agent.text("notes.txt") is None


@pytest.mark.only("copilot", "opencode", "qwen", "kilo", "kimi")
def test_a_subagents_prompt_is_no_command_and_its_subagent_is_bound_too(agent: Harness):
    agent.command("edits plan")
    inner = Delegate(Write("deep.txt", "deep\n"))
    helper = Delegate(Write("notes.txt", "notes\n"), *([inner] if agent.name == "copilot" else []))
    helper.turn.prompt = "/mixer preset builder"

    agent.say("Hand it on.", helper)

    assert agent.board()["edits"]["value"] == "plan"
    assert "plan" in helper.turn.results[0]
    assert agent.name != "copilot" or "plan" in inner.turn.results[0]
    assert (agent.text("notes.txt"), agent.text("deep.txt")) == (None, None)
