"""The two guards: no broken file is written, and no secret reaches the model."""

from driver import Harness
from script import Read, Shell, Write


def test_broken_json_is_refused_and_the_corrected_one_lands(agent: Harness):
    agent.command("syntax block")
    broken, corrected = '{\n  "a": 1\n  "b": 2\n}\n', '{\n  "a": 1,\n  "b": 2\n}\n'

    turn = agent.say("Save it.", Write("data.json", broken), Shell("ls"), Write("data.json", corrected))

    refusal, listing, _ = turn.results
    assert "line 3" in refusal.partition("Agent Mixer:")[2]
    assert "data.json" not in listing
    assert agent.text("data.json") == corrected


def test_a_credential_file_is_in_no_request(agent: Harness):
    agent.create(
        {".env": "TOKEN=swordfish\n", "id_rsa": "swordfish\n", ".env.example": "TOKEN=placeholder\n"}
    )
    agent.command("secrets block")

    steps = [Read(".env"), Read("id_rsa"), Shell("grep TOKEN .env"), Shell("cat .env.example")]
    turn = agent.say("Find the token.", *steps)

    *refusals, example = turn.results
    # Before any hook runs, Gemini CLI's own read tool refuses the first, and Kimi Code's both.
    by_mixer = refusals[{"gemini": 1, "kimi": 2}.get(agent.name, 0) :]
    assert all("secrets" in result.partition("Agent Mixer:")[2] for result in by_mixer)
    assert "placeholder" in example
    assert not any("swordfish" in request for request in agent.server.requests)
