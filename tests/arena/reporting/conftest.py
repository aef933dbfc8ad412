import asyncio
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support import program

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def _page_and_loop():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=_QUIET)
        loop = asyncio.get_running_loop()
        yield browser.new_page(), loop
        asyncio._set_running_loop(loop)


@pytest.fixture
def blank_page(_page_and_loop):
    """The session's one tab, as new. To open another would take longer than most tests do.

    Playwright leaves its loop running, under which no other test could start one.
    """
    page, loop = _page_and_loop
    asyncio._set_running_loop(loop)
    page.set_viewport_size({"width": 1280, "height": 720})
    yield page
    page.goto("about:blank")
    page.emulate_media(media="null", color_scheme="null")
    page.context.clear_permissions()
    asyncio._set_running_loop(None)


@pytest.fixture
def visit(blank_page):
    """Opens a report. By the end of the test, it must have asked for nothing else and raised nothing."""
    page, events = blank_page, []
    listeners = dict.fromkeys(("console", "pageerror", "dialog"), lambda event: events.append(str(event)))
    listeners["request"] = lambda request: request.is_navigation_request() or events.append(request.url)
    for event, listener in listeners.items():
        page.on(event, listener)

    def opened(path, fragment=""):
        if page.url != "about:blank":  # A change of the fragment alone wouldn't load the page anew.
            page.goto("about:blank")
        page.goto(Path(path).resolve().as_uri() + fragment)
        page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    page.evaluate("0")  # Delivers the events that are still on their way.
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert events == []
