"""Progress on stderr: a bar in a terminal, and a line now and then in a log."""

import time
from typing import Self

import rich.progress
from rich.console import Console

from arena.reports.text import printable

_LOG_INTERVAL = 10.0


class Progress:
    def __init__(self, visible: bool) -> None:
        self._console = Console(stderr=True, quiet=not visible, markup=False, emoji=False, highlight=False)
        self._bar = rich.progress.Progress(
            rich.progress.SpinnerColumn(),
            rich.progress.BarColumn(),
            rich.progress.TextColumn("{task.description}"),
            rich.progress.TimeElapsedColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=False,
        )
        self._live = visible and self._console.is_terminal
        self._task = self._bar.add_task("starting", total=None)
        self._logged = time.monotonic()

    def __enter__(self) -> Self:
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._live:
            self._bar.stop()

    def say(self, message: str) -> None:
        self._console.print(printable(message), soft_wrap=True)

    def update(self, done: int, planned: int, calls: int, faults: int) -> None:
        text = (
            f"{done:,} of {planned:,} matches"
            + f", {calls:,} calls" * bool(calls)
            + f", {faults:,} faults retried" * bool(faults)
        )
        self._bar.update(self._task, completed=done, total=planned, description=text)
        if not self._live and time.monotonic() > self._logged + _LOG_INTERVAL:
            self._logged = time.monotonic()
            self.say(text)
