"""The installed panels in the real `hermes dashboard`, and Desktop's against a stand-in for its SDK."""

from __future__ import annotations

import re
import socket
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from harnesses.hermes import Hermes, Program
from harnesses.hermes_chats import NEW_CHAT
from script import Write

pytestmark = pytest.mark.only("hermes")


@pytest.fixture
def dashboard(agent: Hermes) -> Iterator[str]:
    """The address of a running dashboard."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = Program(["hermes", "dashboard", "--no-open", "--port", str(port)], agent.project, agent.env)
    try:
        program.wait_until(lambda: "HERMES_DASHBOARD_READY" in program.printed)
        yield f"http://127.0.0.1:{port}"
    finally:
        program.close()


def test_the_tab_and_the_chat_bar_steer_a_running_chat(agent: Hermes, dashboard: str, page: Page) -> None:
    agent.say("Start.", Write("first.txt", "text\n"))
    session = agent.board()["session"]

    page.goto(f"{dashboard}/chat")
    bar = page.locator(".desk.bar")
    expect(bar).to_contain_text("Edits the saved defaults")
    bar.get_by_role("radio", name="plan").click()
    expect(bar.get_by_role("group", name="edits")).to_contain_text("Source: saved")
    agent.say("Go on.", Write("second.txt", "text\n"))
    assert (agent.text("first.txt"), agent.text("second.txt")) == ("text\n", None)

    page.get_by_role("link", name="Mixer").click()
    tab = page.locator(".desk.full")
    tab.get_by_label("Whose dials").select_option(f'{{"session":"{session}"}}')
    expect(tab).to_contain_text("Changes apply from the next tool call")
    tab.get_by_role("radio", name="auto").click()
    expect(tab.get_by_role("group", name="edits")).to_contain_text("Source: session")
    agent.say("Again.", Write("second.txt", "text\n"))
    assert agent.text("second.txt") == "text\n"
    tab.get_by_role("tab", name="Timeline").click()
    tab.get_by_role("button", name="Undo second.txt").click()
    expect(tab.get_by_role("region", name="Timeline")).to_contain_text("removed 1 file")
    assert agent.text("second.txt") is None

    (agent.home / ".hermes/plugins/agent-mixer/binary-path").write_text(str(agent.home / "gone"))
    expect(tab.get_by_role("alert")).to_contain_text("agent-mixer doctor")


def test_desktop_has_a_pill_an_icon_and_a_page(agent: Hermes, dashboard: str, page: Page) -> None:
    page.set_viewport_size({"width": 1280, "height": 820})
    page.goto(f"{dashboard}/agent-mixer")
    expect(page.locator(".desk.full")).to_be_visible()
    page.add_script_tag(path=Path(__file__).with_name("stand_in.js"))
    plugin = (agent.home / ".hermes/plugins/agent-mixer/desktop/plugin.js").read_text()
    areas = page.evaluate("(source) => loadDesktopPlugin(source)", plugin)
    assert set(areas) == {"statusBar.right", "composer.actions", "routes", "sidebar.nav"}
    assert areas["sidebar.nav"]["path"] == areas["routes"]["path"]
    pill, sheet = page.get_by_role("button", name="Mixer: "), page.get_by_role("dialog", name="Agent Mixer")
    text_size = "(node) => parseFloat(getComputedStyle(node).fontSize)"
    assert pill.evaluate(text_size) == pytest.approx(0.6875 * page.locator("html").evaluate(text_size))

    pill.click()
    expect(sheet).to_contain_text("This chat will start with these dials")
    sheet.get_by_label("Glob to add").click()
    page.keyboard.type("lib/**\n")
    expect(pill).to_contain_text("lib/**")
    assert "lib/**" in agent.mixer("--session", NEW_CHAT, "status")
    box = sheet.bounding_box()
    assert box and box["width"] * box["height"] < 1280 * 820 / 4

    page.evaluate("focusChat('chat-1')")
    expect(sheet).to_contain_text("Changes apply to this chat")
    sheet.get_by_role("button", name="surgical").click()
    expect(pill).to_have_text("Mixer: auto · src/** +1 · 30 left · deps ask")
    assert "30 left" in agent.mixer("--session", "chat-1", "status")

    sheet.get_by_role("button", name="Saved defaults").click()
    expect(sheet).to_contain_text("Edits the saved defaults")
    sheet.get_by_role("group", name="deps").get_by_role("radio", name="block").click()
    expect(sheet.get_by_role("group", name="deps")).to_contain_text("Source: saved")
    sheet.get_by_role("button", name="Close").click()
    page.evaluate("focusChat('chat-2')")
    expect(pill).to_have_text("Mixer: auto · anywhere · lines off · deps block")

    page.evaluate("askForApproval()")
    page.get_by_role("button", name="Agent Mixer", exact=True).click()
    sheet.get_by_role("button", name="auditor").click()
    expect(pill).to_contain_text("plan")
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Escape")
    expect(page.locator("[role=dialog]")).to_have_count(0)
    assert page.evaluate("desktopChat") == {"draft": "", "answers": []}
    page.keyboard.type("hi")
    page.keyboard.press("Escape")
    assert page.evaluate("desktopChat") == {"draft": "hi", "answers": ["Escape"]}

    whole = page.locator("[data-area=routes]")
    whole.get_by_label("Whose dials").select_option('{"session":"chat-1"}')
    expect(whole.locator(".line")).to_contain_text("30 left")
    expect(whole.get_by_role("tab")).to_have_text(["Desk", re.compile("Timeline")])
