"""The page of `agent-mixer ui`."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import Locator, Page, expect

from .studio import Studio

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"


@dataclass
class Console:
    page: Page
    server: subprocess.Popen[str]
    address: str

    def strip(self, dial: str) -> Locator:
        return self.page.get_by_role("group", name=dial, exact=True)

    def key(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def shows(self, words: str) -> None:
        """The status line comes from the binary, so by now the change is stored."""
        expect(self.page.locator(".line")).to_contain_text(words)

    def drag(self, dial: str, share: float) -> None:
        """Pulls a fader's cap to this share of the way down."""
        cap, slot = (self.strip(dial).locator(part).bounding_box() for part in (".cap", ".fader"))
        assert cap and slot
        x, grip = cap["x"] + cap["width"] / 2, cap["height"] / 2
        self.page.mouse.move(x, cap["y"] + grip)
        self.page.mouse.down()
        self.page.mouse.move(x, slot["y"] + grip + share * (slot["height"] - cap["height"]), steps=4)
        self.page.mouse.up()

    def enter(self, field: str, text: str) -> None:
        self.page.get_by_label(field).fill(text)
        self.page.keyboard.press("Enter")


@pytest.fixture
def studio(tmp_path: Path) -> Studio:
    studio = Studio(tmp_path)
    studio.prompt()
    return studio


@pytest.fixture
def console(studio: Studio, page: Page) -> Iterator[Console]:
    command = [studio.binary, "ui", "--no-open", "--port", "0"]
    with subprocess.Popen(
        command, cwd=studio.project, env=studio.env, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout
            console = Console(page, server, server.stdout.readline().strip())
            page.goto(console.address)
            console.shows("auto · anywhere · lines off · deps ask")
            yield console
        finally:
            server.kill()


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
    expect(console.page.get_by_role("status")).to_contain_text("many is not a value for lines")
    console.enter("Exact line budget", "11")
    console.shows("· 11 left")
    assert studio.write("a.txt", "line\n" * 11) == "silent"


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
    expect(console.page.get_by_role("status")).to_contain_text("is not a glob")
    expect(console.page.get_by_label("Glob to add")).to_have_value("{a,b")
    console.key("Remove src/**").press("Enter")
    console.shows("anywhere")
    expect(console.page.get_by_label("Glob to add")).to_be_focused()
    assert studio.write("b.txt") == "silent"


@pytest.mark.parametrize(("guard", "path"), [("syntax", "broken.json"), ("secrets", ".env")])
def test_the_knobs(studio: Studio, console: Console, guard: str, path: str) -> None:
    for value, verdict in [("observe", "silent"), ("block", "deny")]:
        console.strip(guard).locator(".knob").click()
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


def test_a_held_request_is_approved(studio: Studio, console: Console) -> None:
    held = console.page.get_by_role("region", name="Held")
    studio.mixer("edits", "ask")
    for key, second_try in [("Approve", "deny"), ("Approve for the session", "silent")]:
        assert studio.patch(f"{second_try}.txt") == "deny"
        expect(held).to_contain_text(f"{second_try}.txt")
        console.key(key).click()
        expect(held).to_be_hidden()
        assert [studio.patch(f"{second_try}.txt") for _ in range(2)] == ["silent", second_try]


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


def test_the_desk_stays_on_its_session_until_another_is_picked(studio: Studio, console: Console) -> None:
    studio.session = "s2"
    studio.prompt()
    expect(console.key("Switch to the latest session")).to_be_visible()
    console.page.get_by_label("Whose dials").select_option(label="shop · Claude Code · s2 · now")
    expect(console.key("Switch to the latest session")).to_be_hidden()
    console.key("surgical").click()
    console.shows("30 left")
    console.page.get_by_label("Whose dials").select_option(label="Saved defaults")
    console.shows("anywhere")
    console.drag("deps", 1)
    console.shows("deps block")
    targets = [("--session", "s1"), ("--session", "s2"), ("--saved",)]
    assert [studio.board(*target)["deps"]["source"] for target in targets] == ["saved", "session", "saved"]
    console.key("Reset").click()
    assert studio.board("--saved")["deps"]["value"] == "block"
    console.key("Really reset?").click()
    console.shows("deps ask")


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
