"""The console's dials, and what it says about them."""

from __future__ import annotations

import signal
import subprocess

import pytest
from playwright.sync_api import Browser, Page, Route, expect

from .console import MARKUP, Console, opened
from .studio import Studio


def test_the_edits_fader(studio: Studio, console: Console) -> None:
    console.drag("edits", 1)
    console.shows("plan")
    assert studio.write("a.txt") == "deny"
    expect(console.strip("edits")).to_contain_text("Source: session")
    console.strip("edits").get_by_label("ask").click()
    console.shows("ask · anywhere")
    assert studio.write("a.txt") == "ask"
    console.page.keyboard.press("ArrowUp")
    console.shows("auto")
    assert studio.write("a.txt") == "silent"


def test_the_deps_fader(studio: Studio, console: Console) -> None:
    for share, value, verdict in [(1, "block", "deny"), (0.5, "ask", "ask"), (0, "allow", "silent")]:
        console.drag("deps", share)
        console.shows(f"deps {value}")
        assert studio.write("package.json", '{"dependencies": {"left-pad": "1"}}') == verdict


def test_the_lines_fader_and_its_number(studio: Studio, console: Console) -> None:
    console.drag("lines", 1)
    console.shows("· 10 left")
    assert studio.write("a.txt", "line\n" * 11) == "deny"
    console.page.get_by_role("slider", name="Line budget").press("ArrowUp")
    console.shows("· 20 left")
    console.enter("Exact line budget", "many")
    expect(console.message("lines")).to_contain_text("many is not a value for lines")
    console.enter("Exact line budget", "11")
    console.shows("· 11 left")
    assert studio.write("a.txt", "line\n" * 12) == "deny"
    console.key("+11 once").click()
    expect(console.page.get_by_role("meter")).to_contain_text("0 / 22")
    assert studio.write("a.txt", "line\n" * 12) == "silent"


def test_the_scope_chips_take_any_glob_exactly(studio: Studio, console: Console) -> None:
    console.enter("Glob to add", "src/**")
    console.shows("src/**")
    assert (studio.write("src/a.txt"), studio.write("b.txt")) == ("silent", "deny")
    for glob in ['it\'s "mine"/**', "#1 $HOME\\x/*", "clear"]:
        console.enter("Glob to add", glob)
        console.shows("src/** +1")
        assert studio.board()["scope"]["value"] == ["src/**", glob]
        console.key(f"Remove {glob}").click()
        console.shows("src/** · lines")
    console.enter("Glob to add", "{a,b")
    expect(console.message("scope")).to_contain_text("is not a glob: its braces do not pair up")
    expect(console.page.get_by_label("Glob to add")).to_have_value("{a,b")
    expect(console.key("Remove src/**")).to_be_enabled()
    console.key("Remove src/**").press("Enter")
    console.shows("anywhere")
    expect(console.page.get_by_label("Globs")).to_be_focused()
    assert studio.write("b.txt") == "silent"


@pytest.mark.parametrize(("guard", "path"), [("syntax", "broken.json"), ("secrets", ".env")])
def test_the_guards(studio: Studio, console: Console, guard: str, path: str) -> None:
    for value, verdict in [("observe", "silent"), ("block", "deny")]:
        console.strip(guard).get_by_label(value).click()
        console.shows(f"{guard} {value}")
        assert studio.write(path, "{") == verdict


def test_presets_save_and_reset(studio: Studio, console: Console) -> None:
    console.key("auditor").click()
    expect(console.key("auditor")).to_have_attribute("aria-pressed", "true")
    assert studio.write("a.txt") == "deny"
    console.key("Save").click()
    console.key("builder").click()
    console.shows("deps allow")
    assert studio.write("a.txt") == "silent"
    console.key("Reset").click()
    console.key("Really reset?").click()
    expect(console.strip("edits")).to_contain_text("Source: saved")
    assert studio.write("b.txt") == "deny"


def test_a_hook_call_moves_the_meter(studio: Studio, console: Console) -> None:
    meter, needle = console.page.get_by_role("meter"), console.page.locator(".needle")
    studio.mixer("lines", "40")
    expect(meter).to_contain_text("0 / 40")
    expect(needle).to_have_css("rotate", "-39deg")
    studio.write("a.txt", "line\n" * 20)
    expect(meter).to_have_attribute("aria-valuenow", "20")
    expect(needle).to_have_css("rotate", "0deg")


def test_every_switch_and_list_of_the_board_is_there(studio: Studio, console: Console) -> None:
    switches = {
        name: row for name, row in studio.board().items() if isinstance(row, dict) and "choices" in row
    }
    assert {"edits", "over", "journal"} <= set(switches)
    for name, row in switches.items():
        expect(console.strip(name).locator("label")).to_have_text(row["choices"])
    console.strip("edits").get_by_label("review").click()
    console.strip("over").get_by_label("ask").click()
    console.shows("review · anywhere · lines off · deps ask · over ask")
    (studio.project / ".agent-mixer.toml").write_text('runs = ["just test"]')
    expect(console.page.get_by_label("Lists in the settings files")).to_contain_text("just test")


def test_the_arrow_keys_stop_at_the_ends(console: Console) -> None:
    for value, key in [("plan", "ArrowDown"), ("auto", "ArrowUp")]:
        radio = console.strip("edits").get_by_label(value)
        radio.click()
        console.shows(value)
        radio.press(key)
        expect(radio).to_be_focused()
    console.let_poll()
    assert console.sent("command") == ["edits plan", "edits auto"]


def test_a_double_click_removes_one_chip_and_resets_nothing(studio: Studio, console: Console) -> None:
    studio.mixer("scope", "a/**", "b/**")
    console.key("Remove a/**").click()
    console.shows("b/** · lines")
    console.finish_double_click(console.key("Remove b/**"))
    console.key("Reset").click()
    console.finish_double_click(console.key("Really reset?"))
    console.let_poll()
    assert console.sent("command") == ["scope remove 'a/**'"]
    assert studio.board()["scope"]["value"] == ["b/**"]


def test_a_message_stands_by_its_field_while_it_is_true(studio: Studio, console: Console) -> None:
    console.page.set_viewport_size({"width": 390, "height": 700})
    for dial, label, words in [
        ("lines", "Exact line budget", "a number"),
        ("scope", "Glob to add", "a glob"),
    ]:
        console.enter(label, " ")
        expect(console.message(dial)).to_contain_text(f"Type {words}")
        field, note = console.page.get_by_label(label).bounding_box(), console.message(dial).bounding_box()
        assert field and note and 0 < note["y"] - field["y"] < 80
        console.page.keyboard.type("1")
        expect(console.message(dial)).to_be_empty()
    console.enter("Glob to add", "docs/**")
    expect(console.message("scope")).to_contain_text("matches no file yet")
    expect(console.page.get_by_label("Glob to add")).to_be_focused()
    console.shows("docs/**")
    assert studio.board()["lines"]["value"] == 0, "leaving a field sends nothing"
    studio.mixer("scope", "off")
    expect(console.message("scope")).to_be_empty()


def test_a_hung_server_shows_and_the_page_recovers_with_it(studio: Studio, console: Console) -> None:
    console.key("auditor").focus()
    console.server.send_signal(signal.SIGSTOP)
    expect(console.page.get_by_role("alert")).to_contain_text("does not answer")
    console.shows("no signal")
    studio.mixer("lines", "7")
    console.server.send_signal(signal.SIGCONT)
    console.shows("7 left")
    expect(console.page.get_by_role("alert")).to_be_empty()
    console.key("auditor").press("Enter")
    console.shows("plan")
    expect(console.key("auditor")).to_be_focused()


def test_markup_in_a_path_shows_as_text(studio: Studio, console: Console) -> None:
    studio.mixer("edits", "ask")
    studio.mixer("scope", f"!{MARKUP}/**")
    studio.patch(f"{MARKUP}.txt")
    for part in (".held", ".chips", ".log"):
        expect(console.page.locator(part)).to_contain_text(MARKUP)
    studio.session = "<img src=x>\u202e"
    studio.prompt()
    expect(console.page.get_by_label("Whose dials")).to_contain_text("<img src=x>\\u{202e}")
    expect(console.page.locator("main").locator("script, img")).to_have_count(0)


def test_it_fits_a_phone_and_loads_nothing_from_outside(studio: Studio, console: Console) -> None:
    page = console.page
    requested: list[str] = []
    page.on("request", lambda request: requested.append(request.url))
    page.set_viewport_size({"width": 320, "height": 640})
    studio.mixer("scope", "long" * 40)
    assert "token" not in page.url
    page.reload()
    console.shows("long")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert requested and all(url.startswith(page.url) for url in requested)


def test_a_wrong_token_and_a_stopped_server_are_explained(console: Console) -> None:
    alert = console.page.get_by_role("alert")
    console.page.goto(f"{console.address}0")
    expect(alert).to_contain_text("The token is missing or wrong")
    console.page.goto(console.address)
    console.shows("auto")
    console.server.kill()
    expect(alert).to_contain_text("The console has stopped")
    expect(console.key("auditor")).to_be_disabled()


def test_a_scroll_that_starts_on_a_track_moves_no_dial(studio: Studio, browser: Browser) -> None:
    studio.mixer("edits", "plan")
    with browser.new_context(
        viewport={"width": 390, "height": 700}, has_touch=True, is_mobile=True, reduced_motion="reduce"
    ) as phone:
        page = phone.new_page()
        touch = phone.new_cdp_session(page)

        def swipe(part: str, distance: int) -> None:
            box = console.strip("edits").locator(part).bounding_box()
            assert box
            points = [
                {"x": box["x"] + box["width"] / 2, "y": box["y"] + 20 + distance * step / 5}
                for step in range(6)
            ]
            for kind, point in zip(["touchStart"] + ["touchMove"] * 5, points, strict=True):
                touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
            touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
            console.let_poll()

        with opened(page, studio.binary, studio.project, studio.env) as console:
            swipe(".fader", -120)
            assert console.sent("command") == [] and page.evaluate("scrollY") > 0
            swipe(".cap", -200)
            console.shows("auto")


def test_a_click_that_never_arrived_does_not_stay_lit(console: Console) -> None:
    lost: list[Route] = []

    def fail_from_the_click_on(route: Route) -> None:
        if lost or "command" in route.request.url:
            lost.append(route)
            route.abort()
        else:
            route.fallback()

    console.page.route("**/api/**", fail_from_the_click_on)
    console.strip("edits").get_by_label("plan").click()
    console.shows("no signal")
    expect(console.strip("edits").get_by_label("auto")).to_be_checked()


def test_the_lines_fader_passes_no_mark_by_and_zero_is_explained(studio: Studio, console: Console) -> None:
    for start, key, end in [("45", "ArrowUp", "50"), ("35", "ArrowDown", "30")]:
        studio.mixer("lines", start)
        console.shows(f"{start} left")
        console.page.get_by_role("slider", name="Line budget").press(key)
        console.shows(f" {end} left")
    console.enter("Exact line budget", "0")
    expect(console.message("lines")).to_contain_text("0 turns the budget off")


def test_a_cross_removes_its_own_spelling(studio: Studio, console: Console) -> None:
    studio.mixer("scope", "src", "src/**")
    console.key("Remove src/**").click()
    expect(console.strip("scope").get_by_role("listitem")).to_have_count(1)
    assert studio.board()["scope"]["value"] == ["src"]


def test_the_browser_that_ui_opens_gets_in_by_its_ticket(studio: Studio, page: Page) -> None:
    studio.shell("mkfifo opened; printf '#!/bin/sh\\necho \"$1\" > opened' > xdg-open; chmod +x xdg-open")
    command = [studio.binary, "ui", "--port", "0"]
    env = studio.env | {"PATH": str(studio.project)}
    with subprocess.Popen(command, cwd=studio.project, env=env, stdout=subprocess.DEVNULL) as server:
        try:
            page.goto((studio.text("opened") or "").strip())
            expect(page.locator(".line")).to_contain_text("deps ask")
            assert "ticket" not in page.url
            page.reload()
            expect(page.locator(".line")).to_contain_text("deps ask")
        finally:
            server.kill()
