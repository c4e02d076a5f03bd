"""Whose dials the page shows and turns."""

from __future__ import annotations

import contextlib

import pytest
from playwright.sync_api import Page, expect

from driver import Harness
from screen import Screen
from script import Write

from .console import Console, opened
from .studio import Studio


def test_the_desk_stays_on_its_session_until_another_is_picked(studio: Studio, console: Console) -> None:
    studio.session = "s2"
    studio.prompt("Fix the cart.")
    console.key("“Fix the cart.” is live here").click()
    console.is_on("Fix the cart. · shop · Claude Code · s2")
    console.key("surgical").click()
    console.shows("30 left")
    console.pick(None)
    console.shows("anywhere")
    console.drag("deps", 1)
    console.shows("deps block")
    targets = [("--session", "s1"), ("--session", "s2"), ("--saved",)]
    assert [studio.board(*target)["deps"]["source"] for target in targets] == ["saved", "session", "saved"]
    console.key("Reset").click()
    assert studio.board("--saved")["deps"]["value"] == "block"
    console.key("Really reset?").click()
    console.shows("deps ask")


def test_a_reload_keeps_the_choice(studio: Studio, console: Console) -> None:
    studio.session = "s2"
    studio.prompt("Fix the cart.")
    console.page.reload()
    console.is_on("Carry on.")
    console.pick(None)
    console.page.reload()
    console.is_on("Saved defaults")


def test_another_session_that_waits_or_has_strayed_is_flagged(studio: Studio, console: Console) -> None:
    studio.commit({"README.md": "Shop\n"})
    studio.session = "s2"
    studio.prompt("Build it.")
    studio.mixer("--session", "s2", "scope", "src/**")
    studio.make("echo more >> README.md")
    studio.session = "s3"
    studio.prompt("Ask first.")
    studio.mixer("--session", "s3", "edits", "ask")
    studio.patch("a.txt")
    expect(console.page.get_by_label("Whose dials")).to_contain_text("strayed · Build it.")
    expect(console.key("“Build it.” has strayed from its dials")).to_be_visible()
    console.key("“Ask first.” waits for you").click()
    console.is_on("1 held · Ask first.")
    studio.shell("git checkout -q README.md")
    expect(console.key("“Build it.” has strayed from its dials")).to_be_hidden()


def test_with_no_live_session_it_starts_on_the_saved_defaults(studio: Studio, page: Page) -> None:
    studio.mixer("edits", "plan")
    studio.end()
    with opened(page, studio.binary, studio.project, studio.env) as console:
        console.is_on("Saved defaults")
        page.get_by_label("Glob to add").fill("sr")
        studio.session = "s2"
        studio.prompt("Fix the cart.")
        console.let_poll()
        console.is_on("Saved defaults")
        page.keyboard.press("Escape")
        console.is_on("Fix the cart.")
        console.pick("s1")
        console.shows("ended · plan")
        console.is_on("ended · Carry on.")
        expect(page.locator(".hint")).to_contain_text("This session has ended")


def test_a_clear_is_followed_but_not_under_a_half_typed_value(studio: Studio, console: Console) -> None:
    studio.clear("s2")
    console.is_on("s2")
    console.page.get_by_label("Exact line budget").fill("4")
    studio.clear("s3")
    console.shows("ended")
    console.let_poll()
    console.is_on("s2")
    console.page.keyboard.type("0\n")
    expect(console.message("lines")).to_contain_text("had just been cleared")
    console.is_on("s3")
    assert studio.board()["lines"]["value"] == 0
    console.page.keyboard.press("Enter")
    console.shows("40 left")
    console.pick("s1")
    console.shows("ended")
    console.let_poll()
    console.is_on("s1")


def test_beside_a_project_file_it_shows_what_it_writes(studio: Studio, page: Page) -> None:
    studio.end()
    (studio.project / ".agent-mixer.toml").write_text('edits = "plan"\nscope = ["lib/**"]\n')
    with opened(page, studio.binary, studio.project, studio.env) as console:
        expect(page.locator(".hint")).to_contain_text("saved defaults, for every project")
        console.strip("edits").get_by_label("ask").click()
        console.shows("ask · anywhere")
        expect(console.strip("edits")).to_contain_text("Here the project file sets plan")
        assert studio.board("--saved")["edits"]["value"] == "ask"
        console.enter("Glob to add", "nowhere/**")
        expect(console.message("scope")).to_contain_text("Removing every glob lifts it")
        expect(console.strip("scope").get_by_text("Here the project file sets lib/**")).to_be_visible()
    with opened(page, studio.binary, studio.project, studio.env, "--project") as console:
        console.is_on("Project file")
        console.strip("edits").get_by_label("auto").click()
        expect(console.message("edits")).to_contain_text("your saved edits ask is stricter")
        assert studio.text(".agent-mixer.toml") == 'edits = "auto"\nscope = ["lib/**"]\n'


def test_after_an_end_it_offers_the_defaults_and_follows_the_next_session(
    studio: Studio, console: Console
) -> None:
    studio.end()
    console.key("Set the saved defaults for the next session").click()
    console.is_on("Saved defaults")
    studio.move("web", "s2")
    studio.prompt("Below.")
    console.is_on("Below.")
    studio.end()
    studio.session = "s3"
    studio.prompt("The next.")
    console.is_on("The next.")


def test_leftover_text_holds_nothing_up_and_goes_with_its_session(studio: Studio, console: Console) -> None:
    field = console.page.get_by_label("Glob to add")
    field.fill("left")
    field.blur()
    studio.clear("s2")
    console.is_on("s2")
    expect(field).to_have_value("")
    field.fill("over")
    console.pick(None)
    expect(field).to_have_value("")


def test_the_picker_keeps_live_sessions_its_order_and_folders_apart(studio: Studio, console: Console) -> None:
    picker = console.page.get_by_label("Whose dials")
    studio.move("one/app", "s2")
    studio.prompt("Two.")
    studio.move("../../two/app", "s3")
    studio.prompt("Three.")
    for number in range(22):
        studio.session = f"over-{number}"
        studio.prompt("Over.")
        studio.end()
    live = picker.locator("option").filter(has_not_text="ended")
    expect(picker).to_contain_text("over-21")
    order = ["Three. · two/app", "Two. · one/app", "Carry on.", "Saved defaults"]
    expect(live).to_contain_text(order)
    picker.focus()
    studio.session = "s2"
    studio.stop()
    console.let_poll()
    expect(live).to_contain_text(order)


@pytest.mark.only("claude")
def test_the_page_follows_a_clear_in_claude_code(agent: Harness, page: Page) -> None:
    with (
        opened(page, str(agent.binary), agent.project, agent.env) as console,
        contextlib.closing(Screen(agent)) as screen,
    ):
        screen.wait_for(agent.ready)
        screen.type("Write the first.", Write("first.md", "notes\n"))
        screen.wait_for("Done.")
        console.is_on("Write the first.")

        screen.type("/clear")
        expect(page.get_by_label("Whose dials")).to_contain_text("ended · Write the first.")
        expect(page.get_by_label("Whose dials").locator("option:checked")).not_to_contain_text("first")
        screen.wait_until(lambda: "Done." not in screen.text(), "the screen was not cleared")
        console.key("auditor").click()
        console.shows("plan")
        screen.type("Write the second.", Write("second.md", "notes\n"))
        screen.wait_for("Done.")
        console.is_on("Write the second.")
    assert (agent.text("first.md"), agent.text("second.md")) == ("notes\n", None)
