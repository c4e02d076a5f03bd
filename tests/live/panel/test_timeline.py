"""The Timeline: reading turns, and taking them back."""

from __future__ import annotations

import re

import pytest
from playwright.sync_api import Locator, Route, expect

from .console import MARKUP, Console
from .studio import Studio

APP = "one\ntwo\nthree\n"
LONG = "".join(f"value_{number} = {number}\n" for number in range(1, 101))


@pytest.fixture
def pane(studio: Studio, console: Console) -> Locator:
    files = {"src/app.py": APP, "src/long.py": LONG, "src/old.py": "old\n" * 9, "README.md": "Shop\n"}
    studio.commit(files)
    return console.timeline()


def freeze_list(console: Console) -> None:
    """The page hears of no further change, as in the moment before a click."""

    def withhold(route: Route) -> None:
        if '"turns"' not in (route.request.post_data or ""):
            route.fallback()

    console.let_poll()
    console.page.route("**/api/panel*", withhold)


def test_the_files_and_their_diffs_are_live(studio: Studio, console: Console, pane: Locator) -> None:
    expect(pane).to_contain_text("No change is on record yet")
    studio.make("sed -i s/two/2/ src/app.py; mv src/old.py src/new.py; rm README.md; echo KEY=hunter2 > .env")
    expect(pane.locator(".opener")).to_have_text(
        [".envnew+1 −0", "README.mdremoved+0 −1", "src/app.py+1 −1", "src/old.py → src/new.py+0 −0"]
    )
    expect(console.diff(".env")).to_contain_text("credential file")
    expect(console.diff("src/app.py").locator(".removed")).to_have_text("two")
    studio.make(f"echo '{MARKUP}' >> src/app.py")
    expect(console.diff("src/app.py").locator(".added")).to_have_text(["2", MARKUP])
    expect(pane.locator("script, img")).to_have_count(0)
    for words, names in [
        ("old", ["src/new.py"]),
        ("src/*.py !app", ["src/new.py"]),
        ("*.{MD,c}", ["README.md"]),
    ]:
        pane.get_by_label("Filter by path").fill(words)
        expect(pane.locator(".opener code")).to_contain_text(names)
        expect(pane.locator(".opener")).to_have_count(1)


def test_a_diff_has_colours_words_white_space_and_context(
    studio: Studio, console: Console, pane: Locator
) -> None:
    studio.make(r"sed -i -e '10s/= 10/= None/' -e '50s/^/\t/' -e '90s/$/\r/' src/long.py")
    diff = console.diff("src/long.py")
    expect(diff.locator(".added em.ink-constant")).to_have_text("None")
    expect(diff.locator(".added em .tab")).to_have_count(1)
    expect(diff.locator(".ending")).to_have_text(["LF", "CRLF"])
    expect(diff).not_to_contain_text("value_30 ")
    diff.get_by_label("Show 20 lines below").first.click()
    expect(diff).to_contain_text("value_30 ")

    studio.shell("sed -i '1i import os' src/long.py")
    console.key("Undo hunk 2").click()
    expect(diff.locator(".added")).to_have_count(2)
    text = studio.text("src/long.py") or ""
    assert text.startswith("import os") and "None" in text and "\t" not in text


def test_a_hunk_that_is_undone_in_a_range_leaves_it(studio: Studio, console: Console, pane: Locator) -> None:
    studio.turn("First.", "sed -i '10s/= 10/= None/' src/long.py")
    studio.turn("Second.", "sed -i '90s/= 90/= True/' src/long.py")
    console.turn(1).click()
    console.key("From here on").click()
    console.key("Undo hunk 1").click()
    expect(console.diff("src/long.py").locator(".added")).to_have_text(["value_90 = True"])
    assert studio.text("src/long.py") == LONG.replace("= 90", "= True")


def test_it_opens_on_what_came_since_the_last_review(studio: Studio, console: Console, pane: Locator) -> None:
    studio.turn("First.", "echo 1 > a")
    expect(pane.get_by_role("heading", name="Turn 1 First.")).to_be_visible()
    console.key("Mark reviewed").click()
    expect(console.key("Reviewed")).to_be_disabled()
    studio.turn("Second.", "echo 2 > b")
    studio.turn("Third.", "echo 3 > c", "echo 4 > d")
    console.page.reload()
    expect(pane.locator(".opener code")).to_have_text(["b", "c", "d"])
    for key, focused in [("j", "b"), ("j", "c"), ("k", "b")]:
        console.page.keyboard.press(key)
        expect(console.region(focused)).to_be_focused()
    console.page.keyboard.press("p")
    expect(pane.locator(".opener code")).to_have_text(["a"])
    console.turn(3).click(modifiers=["Shift"])
    expect(pane.locator(".opener code")).to_have_text(["a", "b", "c", "d"])
    console.turn(3).click()
    pane.locator('[data-span="3.2"]').click()
    expect(pane.locator(".opener code")).to_have_text(["d"])

    console.turn(1).click()
    console.key("Back to here").click()
    expect(console.page.get_by_label("Files that will move").locator("code")).to_have_text(["b", "c", "d"])
    assert studio.text("b") == "2\n"
    console.key("Undo 3 files").click()
    expect(pane.get_by_role("status")).to_contain_text("removed 3 files")
    assert [studio.text(name) for name in "abcd"] == ["1\n", None, None, None]


def test_strays_and_doubtful_changes_are_marked_and_block_nothing(
    studio: Studio, console: Console, pane: Locator
) -> None:
    studio.turn("Earlier.", "echo 1 > src/first.py")
    studio.prompt()
    studio.mixer("scope", "src/**")
    studio.make("echo four >> src/app.py; echo more >> README.md")
    studio.make("echo late > src/late.py", in_background=True)
    expect(pane.locator(".opener mark")).to_have_text(["stray", "doubtful"])
    console.key("Keep README.md").click()
    expect(console.region("README.md")).to_have_count(0)
    pane.get_by_label("Filter by path").fill("late")
    console.key("Undo turn").click()
    expect(console.page.get_by_role("dialog")).to_contain_text("The filter does not narrow this")
    expect(console.page.get_by_role("dialog")).to_contain_text("Undo, on the file's row, takes one back")
    console.key("Undo 1 file").click()
    expect(pane.get_by_role("status")).to_contain_text("Redo takes it back")
    assert [studio.text(name) for name in ("src/app.py", "README.md", "src/late.py")] == [
        APP,
        "Shop\nmore\n",
        "late\n",
    ]

    pane.get_by_label("Filter by path").fill("")
    console.turn(1).click()
    console.key("Undo src/first.py").click()
    expect(pane.locator(".opener mark")).to_have_text(["undone"])


def test_a_conflict_stays_marked_and_redo_goes_on(studio: Studio, console: Console, pane: Locator) -> None:
    studio.turn("Edit.", "sed -i s/two/2/ src/app.py; echo a > a; echo b > b")
    studio.shell("sed -i s/2/deux/ src/app.py")
    console.key("Undo src/app.py").click()
    expect(console.region("src/app.py").locator("mark")).to_have_text("skipped")
    for name in "ab":
        console.key(f"Undo {name}").click()
        expect(console.region(name).locator("mark")).to_have_text("undone")
    studio.shell("echo mine > b")
    console.key("Redo").click()
    console.page.get_by_role("dialog").get_by_role("button", name="Redo").click()
    expect(pane.get_by_role("status")).to_contain_text("Skipped b")
    console.key("Redo").click()
    console.key("Redo 1 file").click()
    expect(console.region("a").locator("mark")).to_have_count(0)
    console.key("Force undo src/app.py").click()
    console.key("Force undo of 1 file").click()
    expect(console.region("src/app.py").locator("mark")).to_have_text("undone")
    assert [studio.text(name) for name in ("a", "b", "src/app.py")] == ["a\n", "mine\n", APP]


def test_a_file_that_is_moved_aside_and_made_anew_has_two_rows(
    studio: Studio, console: Console, pane: Locator
) -> None:
    studio.turn("Start over.", "mv src/app.py src/app_old.py", "echo fresh > src/app.py")
    expect(console.diff("src/app.py").locator(".added")).to_have_text(["fresh"])
    expect(console.diff("src/app_old.py").locator(".added")).to_have_text(["one", "two", "three"])
    console.key("Undo src/app_old.py").click()
    moves = console.page.get_by_label("Files that will move").locator("code")
    expect(moves).to_have_text(["src/app.py", "src/app_old.py"])
    console.key("Cancel").click()
    console.key("Keep src/app_old.py").click()
    expect(pane.locator(".opener code")).to_have_text(["src/app.py"])
    console.key("Undo src/app.py").click()
    expect(pane.locator(".opener mark")).to_have_text(["undone"])
    assert (studio.text("src/app.py"), studio.text("src/app_old.py")) == (APP, APP)


def test_a_press_covers_only_what_was_on_the_screen(studio: Studio, console: Console, pane: Locator) -> None:
    studio.make("echo four >> src/app.py")
    expect(console.diff("src/app.py")).to_contain_text("four")
    freeze_list(console)
    studio.make("echo five >> src/app.py")
    for key in ("Undo src/app.py", "Undo turn"):
        console.key(key).click()
        expect(pane.get_by_role("status")).to_contain_text("than was shown")
    assert studio.text("src/app.py") == f"{APP}four\nfive\n"


def test_an_alert_shows_in_both_views_until_it_is_reviewed(studio: Studio, console: Console) -> None:
    studio.commit({"test_cart.py": "def test_total():\n    assert total() == 3\n"})
    studio.turn("Make it pass.", "rm test_cart.py")
    on_desk = console.page.get_by_label("Alerts of turns to review")
    expect(on_desk).to_contain_text("test_cart.py (deleted test_total)")
    expect(on_desk).not_to_contain_text("agent-mixer")
    on_desk.get_by_role("button", name="Show turn 1").first.click()
    expect(console.page.get_by_label("Alerts", exact=True)).to_contain_text("deleted test_total")
    console.key("Mark reviewed").click()
    expect(on_desk).to_be_empty()


def test_a_huge_turn_is_shown_in_parts_and_not_fetched_again(
    studio: Studio, console: Console, pane: Locator
) -> None:
    console.page.get_by_role("tab", name="Desk").click()
    studio.make("mkdir gen; seq 10000 > long.txt")
    # In parts, so that no audit comes near its deadline on a busy machine.
    for part in range(10):
        studio.make(f"for n in $(seq 500); do echo x > gen/{part}-$n.txt; done")
    console.timeline()
    expect(pane).to_contain_text("100 of 5,001 files", timeout=120_000)
    assert len(console.sent("diff")) < 40

    pane.get_by_label("Filter by path").fill("LONG")
    pane.get_by_role("button", name=re.compile("^long.txt new")).click()
    console.key("Show more lines").click(timeout=120_000)
    expect(console.diff("long.txt").locator(".added")).to_have_count(1800)

    fetched = len(console.sent("files"))
    studio.mixer("edits", "plan")
    console.shows("plan")
    console.let_poll()
    assert len(console.sent("files")) == fetched
