"""Comments from the page, to a real harness too."""

from __future__ import annotations

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import Page, expect

from driver import Harness
from script import Shell, Write

from .console import MARKUP, Console, opened
from .studio import Studio


def comment(console: Console, path: str, line: int, words: str) -> None:
    console.diff(path).locator(".row").nth(line - 1).click()
    console.page.get_by_label("Comment", exact=True).fill(words)
    console.key("Add comment").click()
    expect(console.diff(path).locator(".draft", has_text=words)).to_be_visible()


def test_drafts_outlast_a_reload_and_one_key_sends_them(studio: Studio, console: Console) -> None:
    studio.commit({"app.py": "a\nb\nc\nd\n"})
    studio.turn("Rename.", "sed -i s/b/B/ app.py")
    console.timeline()
    page, rows = console.page, console.diff("app.py").locator(".row")
    rows.nth(0).locator("i").last.drag_to(rows.nth(3).locator("i").last)
    page.keyboard.type("just these\nsorry")
    studio.turn("More.", "sed -i '1i top' app.py")
    console.let_poll()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".file .draft")).to_contain_text("app.py:2-4")
    comment(console, "app.py", 2, MARKUP)

    page.reload()
    expect(console.region("Comments")).to_contain_text("2 drafts")
    console.turn(1).click()
    console.diff("app.py").locator(".draft", has_text="sorry").get_by_role("button", name="Edit").click()
    page.get_by_label("Comment", exact=True).fill("these three")
    console.key("Add comment").click()
    expect(page.locator(".file .words")).to_have_text([MARKUP, "these three"])
    page.keyboard.press("s")
    expect(console.region("Comments")).to_contain_text("with your next prompt")
    told = studio.prompt()
    assert "app.py:2-4 (the person's comment)\n> a\n> B\n> c\nthese three" in told
    assert f"app.py:3 (the person's comment, on lines that are no longer there)\n> b\n{MARKUP}" in told
    expect(page.locator(".draft")).to_have_count(0)


@pytest.mark.only("claude", "codex")
def test_each_comment_reaches_a_real_model_once(agent: Harness, page: Page) -> None:
    agent.commit({"README.md": "Shop\n", ".gitignore": "*.flag\n"})
    agent.say("Start.", Write("app.py", "a = 1\nb = 2\n"))
    session = agent.board()["session"]

    def heard(words: str) -> int:
        return json.dumps(agent.server.requests[-1]).count(words)

    with opened(page, str(agent.binary), agent.project, agent.env, "--session", session) as console:
        console.timeline()
        comment(console, "app.py", 1, "Said while idle.")
        console.key("Send").click()
        expect(console.region("Comments")).to_contain_text("on the way")

        comment(console, "app.py", 2, "Said in mid-turn.")
        wait = Shell("touch began.flag; until [ -e sent.flag ]; do sleep 0.2; done")
        with ThreadPoolExecutor() as pool:
            turn = pool.submit(agent.say, "Go on.", wait)
            while agent.text("began.flag") is None and not turn.done():
                time.sleep(0.1)
            assert (heard("Said while idle."), heard("Said in mid-turn.")) == (1, 0)
            console.key("Send").click()
            expect(console.key("Send")).to_be_hidden()
            agent.create({"sent.flag": ""})
            turn.result()
        assert (heard("Said while idle."), heard("Said in mid-turn.")) == (1, 1)

        comment(console, "app.py", 1, "Sent from the prompt.")
        assert agent.command("send").requests > 0
        assert [heard(words) for words in ("while idle.", "in mid-turn.", "Sent from the prompt.")] == [
            1,
            1,
            1,
        ]
