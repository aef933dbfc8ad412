"""The report of a run of 100,000 matches: its size, and the time until a replay is on show in Chromium."""

import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import arena
from scripts.benchmarks import Figure, timed

FIELD = ["defector", "grudger", "random", "tit_for_tat", "win_stay_lose_shift"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def _seconds(browser: Browser, path: Path) -> float:
    page = browser.new_page()

    def open_replays() -> None:
        page.goto(path.resolve().as_uri())
        page.click("#replays > summary")
        page.wait_for_selector("#replay-parts > *")

    return timed(open_replays)[0]


def measure(folder: Path) -> Iterator[Figure]:
    large, small = (
        Path(arena.run(players=FIELD, matches=deals, out=folder / str(deals), progress=False)["report"])
        for deals in (5000, 5)
    )
    ours, peer = (path.stat().st_size / 1e6 for path in (large, small))
    yield Figure("Size", f"{ours:.2f} MB", f"100 matches {peer:.2f} MB", ours, 20, " MB", at_most=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        ours, peer = (statistics.median(_seconds(browser, path) for _ in range(3)) for path in (large, small))
    yield Figure("Until it is usable", f"{ours:.2f} s", f"100 matches {peer:.2f} s", ours, 2, " s", at_most=True)
