from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

from .console import Console, opened
from .studio import Studio

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-background-networking"],
            # Chromium's sandbox refuses to start as root.
            chromium_sandbox=os.geteuid() != 0,
            env={"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser"))},
        )


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """A script that throws fails the test."""
    errors: list[str] = []
    with browser.new_context(viewport={"width": 1280, "height": 900}, reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        yield page
    assert errors == []


@pytest.fixture
def studio(tmp_path: Path) -> Studio:
    studio = Studio(tmp_path)
    studio.prompt()
    return studio


@pytest.fixture
def console(studio: Studio, page: Page) -> Iterator[Console]:
    with opened(page, studio.binary, studio.project, studio.env) as console:
        yield console
