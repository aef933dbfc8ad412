import asyncio
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support import program

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def _browser_and_loop():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=_QUIET)
        loop = asyncio.get_running_loop()
        yield browser, loop
        asyncio._set_running_loop(loop)


@pytest.fixture
def browser(_browser_and_loop):
    """The session's one browser. Playwright leaves its loop running, under which no other test could start one."""
    browser, loop = _browser_and_loop
    asyncio._set_running_loop(loop)
    yield browser
    asyncio._set_running_loop(None)


@pytest.fixture
def visit(browser):
    """Opens a report. By the end of the test, it must have asked for nothing else and raised nothing."""
    page, events = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda each: events.append(str(each)))
    page.on("request", lambda each: each.is_navigation_request() or events.append(each.url))

    def opened(path, fragment=""):
        page.goto("about:blank")
        page.goto(Path(path).resolve().as_uri() + fragment)
        page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    page.context.close()
    assert events == []
