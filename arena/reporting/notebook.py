"""What the library returns: the fields of `--json`, which in a notebook show their report and give data frames."""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.common.errors import require_extra, unknown
from arena.record import exports
from arena.record.folder import RunFolder

FrameRow = Mapping[str, object]


class Summary(dict[str, Any]):
    """The fields of `--json`."""

    def __init__(self, fields: Mapping[str, object], estimates: Sequence[FrameRow], show: Callable[[bool, bool], None]):
        """`show` prints it as the command does, and takes whether to print JSON, and whether all tables."""
        super().__init__(fields)
        self._estimates, self._show = estimates, show

    def __getstate__(self) -> Mapping[str, object]:
        return {"_estimates": self._estimates}  # Only the command prints, so a pickle or a copy can do without.

    def frame(self, table: str = "estimates") -> Any:
        """A pandas data frame of `estimates`, `matches`, `moves`, `calls` or `labels`.

        `estimates` has a row for each condition, player and measure. Those of whole matches have no player.
        """
        if table not in (tables := ["estimates", *exports.COLUMNS]):
            raise unknown("table", table, tables)
        if table == "estimates":
            return data_frame(self._estimates)
        with RunFolder.existing(self["run"]).reading() as record:
            return data_frame(exports.rows(record, table), [*exports.COLUMNS[table]])

    def _repr_html_(self) -> str | None:
        if not (path := Path(self["report"])).is_file():
            return None
        return framed(path.read_text(encoding="utf-8"))


class Audits(list[dict[str, Any]]):
    """The lines of `--json`, which show themselves as a summary does."""

    def __init__(self, summary: Summary) -> None:
        super().__init__(summary["audits"])
        self.frame, self._repr_html_ = summary.frame, summary._repr_html_


def estimate_rows(condition: FrameRow, player: str | None, fields: Mapping[str, object]) -> Iterator[FrameRow]:
    """A row of a data frame for each of the fields that is an estimate."""
    for measure, value in fields.items():
        if isinstance(value, Mapping) and value.keys() == {"mean", "low", "high"}:
            yield {**condition, "player": player, "measure": measure, **value}


def framed(page: str) -> str:
    """A page in a frame, in which it can't reach the notebook."""
    frame = (
        '<iframe title="Report" sandbox="allow-scripts allow-downloads" style="width: 100%; height: 45rem; border: 0"'
    )
    return f'{frame} srcdoc="{html.escape(page)}"></iframe>'


def data_frame(rows: Iterable[FrameRow], columns: list[str] | None = None) -> Any:
    require_extra("notebook", "a data frame", "pandas")
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)
