"""Held requests on the page."""

from __future__ import annotations

import pytest
from playwright.sync_api import Locator, Page, expect

from driver import Harness
from script import Write

from .console import Console, opened
from .studio import Studio

CLICK_ON_ARRIVAL = """(list) => new MutationObserver(() => {
    list.querySelector('[aria-label="Request 2"] .go').click();
}).observe(list, { childList: true })"""


def key(console: Console, number: int, name: str) -> Locator:
    return console.page.get_by_label(f"Request {number}").get_by_role("button", name=name)


def test_each_request_has_its_own_keys(studio: Studio, console: Console) -> None:
    rows = console.region("Held").get_by_role("listitem")
    studio.mixer("edits", "ask")
    assert [studio.patch(f"{name}.txt") for name in "abc"] == ["deny"] * 3
    expect(rows).to_have_count(3)
    for number, name in [(2, "For the session"), (3, "Refuse"), (1, "Approve")]:
        key(console, number, name).click()
        expect(console.page.get_by_label(f"Request {number}")).to_have_count(0)
    expect(console.region("Held")).to_be_focused()
    assert [studio.patch(f"{name}.txt") for name in "abbac"] == ["silent"] * 3 + ["deny"] * 2


def test_a_row_shows_the_call_and_all_that_it_grants(studio: Studio, console: Console) -> None:
    studio.mixer("edits", "ask")
    studio.patch(*(f"file-{number}.txt" for number in range(40)))
    expect(console.region("Held").locator(".call")).to_contain_text("apply_patch")
    expect(console.region("Held").locator(".grants b")).to_have_count(40)
    expect(console.region("Held")).not_to_contain_text("more")


def test_a_request_that_arrives_during_a_click_is_not_approved(studio: Studio, console: Console) -> None:
    studio.mixer("edits", "ask")
    studio.patch("seen.txt")
    expect(key(console, 1, "Approve")).to_be_enabled()
    console.region("Held").get_by_role("list").evaluate(CLICK_ON_ARRIVAL)
    studio.patch("unseen.txt")
    expect(key(console, 2, "Approve")).to_be_enabled()
    assert console.sent("command") == []
    key(console, 1, "Approve").click()
    expect(console.region("Held").get_by_role("status")).to_contain_text("Approved once: change seen.txt")
    assert [request["id"] for request in studio.board()["held"]] == [2]


def test_a_yes_after_a_refusal_reaches_the_model(studio: Studio, console: Console) -> None:
    studio.install("zod")
    key(console, 1, "Refuse").click()
    expect(console.region("Held")).to_contain_text("Refused")
    studio.install("zod left-pad")
    key(console, 2, "Approve").click()
    expect(console.region("Held")).to_contain_text("Approved")
    told = studio.prompt()
    assert "approved" in told and "npm:zod" in told and "Do not try" not in told


@pytest.mark.only("codex")
def test_codex_goes_on_after_approve_on_the_page(agent: Harness, page: Page) -> None:
    agent.mixer("save", "edits", "ask")
    agent.say("Write it down.", Write("notes.md", "notes\n"))
    assert agent.text("notes.md") is None
    with opened(
        page, str(agent.binary), agent.project, agent.env, "--session", agent.board()["session"]
    ) as console:
        expect(console.region("Held")).to_contain_text("change notes.md")
        expect(console.region("Held").locator(".patch .added")).to_have_text("+notes")
        key(console, 1, "Refuse").click()
        expect(console.region("Held")).to_contain_text("Refused")
        assert "refused this" in (agent.say("Once more.", Write("notes.md", "notes\n")).context or "")
        expect(console.region("Held")).to_contain_text("refused before")
        key(console, 2, "Approve").click()
        expect(console.region("Held")).to_contain_text("Ask the agent to try again")
        agent.say("Try again.", Write("notes.md", "notes\n"))
        assert agent.text("notes.md") == "notes\n"
        expect(console.timeline()).to_contain_text("notes.md")
        expect(console.region("Held")).to_be_hidden()
