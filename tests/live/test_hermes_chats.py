"""One Hermes process with two chats: the messaging gateway, and the TUI's backend."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from harnesses.hermes_chats import NEW_CHAT, DesktopBackend, Gateway, Tui
from script import Shell, Write
from test_dials import lines, stopped


@pytest.fixture(params=[Gateway, Tui], ids=["gateway", "tui"])
def hermes(request: pytest.FixtureRequest, tmp_path: Path) -> Iterator[Gateway | Tui]:
    surface = request.param(tmp_path, Path(os.environ["AGENT_MIXER_BINARY"]))
    surface.install()
    yield surface
    surface.close()


def test_two_chats_hold_different_dials(hermes: Gateway | Tui):
    hermes.chat = "ann"
    assert "[plan]" in hermes.command("edits plan").output
    hermes.chat = "bob"
    hermes.say("Hello from Bob.", Write("bob.txt", lines(9)))
    bobs_session = hermes.board()["session"]
    bobs_board = hermes.command("lines 3").output

    hermes.chat = "ann"
    anns_turn = hermes.say("Hello from Ann.", Write("ann.txt", lines(1)))
    anns_session = hermes.board()["session"]
    hermes.chat = "bob"
    bobs_turn = hermes.say("More from Bob.", Write("big.txt", lines(4)), Write("small.txt", lines(3)))
    hermes.chat = "ann"
    anns_board = hermes.command("").output

    assert stopped(anns_turn.results[0], "plan") and stopped(bobs_turn.results[0], "lines")
    assert stopped(anns_turn.output, "ann.txt") and "ann.txt" not in bobs_turn.output
    written = [hermes.text(name) for name in ["ann.txt", "bob.txt", "big.txt", "small.txt"]]
    assert written == [None, lines(9), None, lines(3)]
    assert "[plan]" in anns_board and anns_session in anns_board and bobs_session not in anns_board
    assert "[auto]" in bobs_board and bobs_session in bobs_board and anns_session not in bobs_board


def test_a_stray_is_shown_in_its_chat_and_undone_there(hermes: Gateway | Tui):
    hermes.create({"fix.sh": "echo new > notes.txt\n", "notes.txt": "old\n"})
    hermes.command("scope src")

    turn = hermes.say("Run the script.", Shell("sh fix.sh"))

    assert stopped(turn.results[0], "notes.txt", "undo") and stopped(turn.output, "notes.txt", "undo")
    hermes.command("undo")
    assert hermes.text("notes.txt") == "old\n"


@pytest.mark.parametrize("hermes", [Gateway], ids=["gateway"], indirect=True)
def test_the_dials_outlive_new_and_a_restart(hermes: Gateway):
    hermes.command("edits plan")
    hermes.say("Hello.")
    hermes.send("/new")
    hermes.program.interrupt()
    hermes.stop()

    turn = hermes.say("Start over.", Write("a.txt", "a\n"))

    assert stopped(turn.results[0], "plan") and hermes.text("a.txt") is None


@pytest.mark.essential
@pytest.mark.parametrize("hermes", [DesktopBackend], ids=["desktop"], indirect=True)
def test_a_desktop_chat_starts_with_the_sheets_dials_and_shows_the_notices(hermes: Tui):
    hermes.mixer("--session", NEW_CHAT, "scope", "src/**")

    turn = hermes.say("Hello from Ann.", Write("ann.txt", "a\n"), Write("src/a.py", "a = 1\n"))
    assert stopped(turn.output, "ann.txt", "turn 1 · 1 file") and hermes.text("ann.txt") is None
    board = hermes.command("").output
    assert "scope: src/** (session)" in board and "   " not in board

    hermes.chat = "bob"
    hermes.say("Hello from Bob.", Write("bob.txt", "b\n"))
    assert hermes.text("bob.txt") == "b\n"
