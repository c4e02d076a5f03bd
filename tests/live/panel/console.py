"""The page of `agent-mixer ui`, as a person works it."""

from __future__ import annotations

import contextlib
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from playwright.sync_api import Locator, Page, Request, expect

from server import Json

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"


@dataclass
class Console:
    page: Page
    server: subprocess.Popen[str]
    address: str
    #: The body of every request that the page has made.
    asked: list[Json | str] = field(default_factory=list)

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

    def message(self, dial: str) -> Locator:
        return self.strip(dial).get_by_role("status")

    def region(self, name: str) -> Locator:
        return self.page.get_by_role("region", name=name, exact=True)

    def timeline(self) -> Locator:
        self.page.get_by_role("tab", name="Timeline").click()
        return self.region("Timeline")

    def turn(self, number: int) -> Locator:
        return self.page.locator(f'[data-turn="{number}"] .turn')

    def diff(self, path: str) -> Locator:
        return self.region(f"Diff of {path}")

    def pick(self, session: str | None) -> None:
        value = f'{{"session":"{session}"}}' if session else '{"saved":true}'
        self.page.get_by_label("Whose dials").select_option(value)

    def is_on(self, words: str) -> None:
        expect(self.page.get_by_label("Whose dials").locator("option:checked")).to_contain_text(words)

    def sent(self, kind: str) -> list[object]:
        return [body[kind] for body in self.asked if isinstance(body, dict) and kind in body]

    def let_poll(self) -> None:
        """Waits until the page has taken in an answer that it asked for from now on."""
        for _ in range(3):
            self.page.wait_for_event("requestfinished", lambda request: request.post_data == '"view"')

    def finish_double_click(self, spot: Locator) -> None:
        """The second click of two, however late it comes."""
        expect(spot).to_be_enabled()
        spot.hover()
        self.page.mouse.down(click_count=2)
        self.page.mouse.up(click_count=2)

    def record(self, request: Request) -> None:
        if "/api/" in request.url and request.post_data_json:
            self.asked.append(request.post_data_json)


@contextlib.contextmanager
def opened(page: Page, binary: str, folder: Path, env: dict[str, str], *target: str) -> Iterator[Console]:
    command = [binary, *target, "ui", "--no-open", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            console = Console(page, server, server.stdout.readline().strip())
            page.on("request", console.record)
            page.goto(console.address)
            console.shows("deps")
            yield console
        finally:
            server.kill()
