"""A session's start and end in a real harness, with the console open beside it."""

from __future__ import annotations

import contextlib
import json

import pytest
from playwright.sync_api import Page, expect

from driver import Harness
from screen import Screen
from script import Write

from .console import opened


def work(screen: Screen, prompt: str, path: str) -> None:
    turn = screen.type(prompt, Write(path, "notes\n"))
    screen.wait_until(lambda: bool(turn.results), "the turn did not end")
    screen.wait_for("Done.")


@pytest.mark.only("claude", "codex")
def test_the_console_sees_a_clear_a_quit_a_resume_and_a_kill(agent: Harness, page: Page) -> None:
    with opened(page, str(agent.binary), agent.project, agent.env) as console:
        line = page.locator(".line")
        with contextlib.closing(Screen(agent)) as screen:
            screen.wait_for(agent.ready)
            work(screen, "Write the first.", "first.md")
            console.is_on("Write the first.")
            console.key("auditor").click()
            console.shows("plan")

            screen.type("/clear")
            screen.wait_until(lambda: "Done." not in screen.text(), "the screen was not cleared")
            work(screen, "Write the second.", "second.md")
            console.is_on("Write the second.")
            session = agent.board()["session"]

            screen.type("/quit" if agent.name == "codex" else "/exit")
            console.shows("ended")

        with contextlib.closing(Screen(agent, agent.resumed(session))) as screen:
            screen.wait_for(agent.ready, "Write the second.")
            work(screen, "Write the third.", "third.md")
            expect(line).not_to_contain_text("ended")
            assert agent.board()["session"] == session

            screen.kill()
            console.shows("ended")

    assert [agent.text(f"{name}.md") for name in ("first", "second", "third")] == ["notes\n", None, None]
    assert [listed["ended"] for listed in json.loads(agent.mixer("sessions", "--json"))] == [True, True]
    with opened(page, str(agent.binary), agent.project, agent.env) as console:
        console.is_on("Saved defaults")
