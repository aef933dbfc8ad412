"""Progress on stderr: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Sequence
from typing import Self

import rich.progress
from rich.console import Console

from arena.common.text import printable

_LOG_INTERVAL = 10.0


def say(lines: Sequence[str]) -> None:
    """Tell the user something beside the result, for work that shows no progress."""
    for line in lines:
        print(printable(line), file=sys.stderr)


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
        self._logged, self._warned = time.monotonic(), False

    def __enter__(self) -> Self:
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._live:
            self._bar.stop()

    def say(self, message: str) -> None:
        self._console.print(printable(message), soft_wrap=True)

    def update(self, share: float | None, text: str, faults: Sequence[str]) -> None:
        if faults and not self._warned:
            self._warned = True
            self.say(f"Retrying: {faults[0]}")
        if faults:
            text += f", {len(faults):,} faults retried"
        self._bar.update(self._task, completed=share, total=None if share is None else 1, description=text)
        if not self._live and time.monotonic() > self._logged + _LOG_INTERVAL:
            self._logged = time.monotonic()
            self.say(text)
