"""The Changes pane."""

from __future__ import annotations

import re

import pytest
from playwright.sync_api import Locator, Route, expect

from .console import MARKUP, Console
from .studio import Studio

APP = "one\ntwo\nthree\n"


@pytest.fixture
def pane(studio: Studio, console: Console) -> Locator:
    studio.commit({"src/app.py": APP, "src/old.py": "old\n" * 9, "README.md": "Shop\n"})
    return console.region("Changes")


def row(pane: Locator, path: str) -> Locator:
    return pane.get_by_role("listitem").filter(has=pane.page.locator(".path", has_text=path))


def open_diff(pane: Locator, path: str) -> Locator:
    row(pane, path).locator(".opener").click()
    return row(pane, path).get_by_role("region")


def freeze_list(console: Console) -> None:
    """The pane hears of no further change, as in the moment before a click."""

    def withhold(route: Route) -> None:
        if '"files"' not in (route.request.post_data or ""):
            route.fallback()

    console.let_poll()
    console.page.route("**/api/panel*", withhold)


def test_the_files_and_their_diffs_are_live(studio: Studio, pane: Locator) -> None:
    expect(pane).to_contain_text("No change is on record yet")
    studio.make("sed -i s/two/2/ src/app.py; mv src/old.py src/new.py; rm README.md")
    expect(pane).to_contain_text("3 files, +1 −2")
    expect(pane.locator(".opener")).to_have_text(
        ["removeREADME.md+0 −1", "changesrc/app.py+1 −1", "movesrc/old.py → src/new.py+0 −0"]
    )
    diff = open_diff(pane, "src/app.py")
    expect(diff.locator(".removed > *")).to_have_text(["2", "", "-two"])
    studio.make(f"echo '{MARKUP}' >> src/app.py")
    expect(diff.locator(".added code")).to_have_text(["+2", f"+{MARKUP}"])
    expect(pane.locator("script, img")).to_have_count(0)


def test_a_credential_files_text_is_not_shown(studio: Studio, pane: Locator) -> None:
    studio.make("echo KEY=hunter2 > .env")
    expect(open_diff(pane, ".env")).to_have_text("This is a credential file, not shown.")


def test_strays_and_doubtful_changes_are_marked_and_dealt_with(
    studio: Studio, console: Console, pane: Locator
) -> None:
    studio.mixer("scope", "src/**")
    studio.make("echo four >> src/app.py; echo more >> README.md; echo x > 'turn'")
    studio.make("echo late > src/late.py", in_background=True)
    expect(pane.locator("mark")).to_have_text(["stray", "stray", "doubtful"])

    console.key("Keep README.md").click()
    expect(row(pane, "README.md")).to_have_count(0)
    expect(row(pane, "turn")).to_be_focused()
    console.finish_double_click(console.key("Keep turn"))
    console.key("Undo turn").last.click()
    expect(pane.get_by_role("status")).to_contain_text("removed 1 file: turn")
    expect(pane.locator("mark")).to_have_text(["doubtful"])
    assert (studio.text("turn"), studio.text("src/app.py")) == (None, f"{APP}four\n")

    console.key("Undo turn").click()
    expect(pane.get_by_role("listitem")).to_have_count(1)
    assert [studio.text(name) for name in ("src/app.py", "README.md")] == [APP, "Shop\nmore\n"]
    console.key("Undo src/late.py").click()
    expect(pane).to_contain_text("Nothing is left of turn 1")
    assert studio.text("src/late.py") is None


def test_undo_turn_redo_and_earlier_turns(studio: Studio, console: Console, pane: Locator) -> None:
    studio.make("echo four >> src/app.py")
    studio.stop()
    studio.prompt()
    studio.make("echo notes > notes.md")
    expect(row(pane, "notes.md")).to_be_visible()
    expect(console.key("Redo")).to_be_disabled()

    pane.get_by_label("Turn", exact=True).select_option("1")
    expect(open_diff(pane, "src/app.py")).to_contain_text("+four")
    expect(console.key("Undo turn")).to_be_enabled()

    pane.get_by_label("Turn", exact=True).select_option("2")
    expect(row(pane, "notes.md")).to_be_visible()
    console.key("Undo turn").click()
    expect(pane).to_contain_text("Nothing is left of turn 2")
    expect(console.key("Undo turn")).to_be_focused()
    assert (studio.text("notes.md"), studio.text("src/app.py")) == (None, f"{APP}four\n")
    console.key("Redo").click()
    expect(row(pane, "notes.md")).to_be_visible()
    assert studio.text("notes.md") == "notes\n"


def test_a_press_covers_only_what_was_on_the_screen(studio: Studio, console: Console, pane: Locator) -> None:
    studio.make("echo four >> src/app.py")
    expect(row(pane, "src/app.py")).to_be_visible()
    freeze_list(console)
    studio.make("echo five >> src/app.py")
    console.key("Undo src/app.py").click()
    expect(pane.get_by_role("status")).to_contain_text("more in that than was shown")
    assert studio.text("src/app.py") == f"{APP}four\nfive\n"


def test_undo_turn_never_reaches_a_turn_that_began_meanwhile(
    studio: Studio, console: Console, pane: Locator
) -> None:
    studio.make("echo four >> src/app.py")
    expect(row(pane, "src/app.py")).to_be_visible()
    freeze_list(console)
    studio.stop()
    studio.prompt()
    studio.make("echo notes > notes.md")
    console.key("Undo turn").click()
    expect(pane.get_by_role("status")).to_contain_text("took back turn 1")
    assert (studio.text("notes.md"), studio.text("src/app.py")) == ("notes\n", APP)


def test_a_huge_turn_is_shown_in_parts_and_not_fetched_again(
    studio: Studio, console: Console, pane: Locator
) -> None:
    studio.make("mkdir gen; seq 10000 > long.txt")
    # In parts, so that no audit comes near its deadline on a busy machine.
    for part in range(10):
        studio.make(f"for n in $(seq 500); do echo x > gen/{part}-$n.txt; done")
    expect(pane).to_contain_text("100 of 5,001 files", timeout=120_000)
    console.key("Show more").click()
    expect(pane.get_by_role("listitem")).to_have_count(200)

    pane.get_by_label("Filter by path").fill("LONG")
    diff = open_diff(pane, "long.txt")
    diff.get_by_role("button", name=re.compile("Show more: 9,0.. lines left")).click()
    expect(diff).to_contain_text("+1990")
    assert diff.locator(".added").count() <= 2000

    console.let_poll()
    fetched = len(console.sent("files"))
    console.key("auditor").click()
    console.shows("plan")
    console.let_poll()
    assert len(console.sent("files")) == fetched
