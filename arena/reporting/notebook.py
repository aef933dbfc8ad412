"""A run's summary, which in a notebook shows its report and gives data frames."""

import html
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from arena.common.errors import require_extra, unknown
from arena.record import exports
from arena.record.folder import RunFolder


class Summary(dict[str, Any]):
    """The fields of `--json`."""

    def frame(self, table: str = "estimates") -> Any:
        """A pandas data frame of `estimates`, `matches`, `moves` or `calls`.

        `estimates` has a row for each condition, player and measure. Those of whole matches have no player.
        """
        if table not in (tables := ["estimates", *exports.COLUMNS]):
            raise unknown("table", table, tables)
        if table == "estimates":
            return _frame(self._estimates())
        with RunFolder.existing(self["run"]).reading() as record:
            return _frame(exports.rows(record, table), [*exports.COLUMNS[table]])

    def _estimates(self) -> Iterator[dict[str, Any]]:
        if "task" in self:
            yield from self._of_an_inquiry()
            return
        found = [(each["condition"], each["player"], each) for each in self.get("audits", ())]
        for result in self.get("results", ()):
            found += [(result["condition"], *own) for own in [(None, result["overall"]), *result["players"].items()]]
        for condition, player, measures in found:
            for measure, own in measures.items():
                if isinstance(own, Mapping) and own.keys() == {"mean", "low", "high"}:
                    yield {**condition, "player": player, "measure": measure, **own}

    def _of_an_inquiry(self) -> Iterator[dict[str, Any]]:
        """The parts of an attribution, the rounds of training, or the cases of a formalisation."""
        yield from ({"part": each["text"], "kind": each["kind"], **each["value"]} for each in self.get("parts", ()))
        yield from ({"method": own["method"], **each} for own in self.get("results", ()) for each in own["history"])
        yield from self.get("cases", ())

    def _repr_html_(self) -> str | None:
        if not (path := Path(self["report"])).is_file():
            return None
        return _framed(path.read_text(encoding="utf-8"))


def _framed(page: str) -> str:
    frame = (
        '<iframe title="Report" sandbox="allow-scripts allow-downloads" style="width: 100%; height: 45rem; border: 0"'
    )
    return f'{frame} srcdoc="{html.escape(page)}"></iframe>'


def _frame(rows: Iterable[Mapping[str, Any]], columns: list[str] | None = None) -> Any:
    require_extra("notebook", "a data frame", "pandas")
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)


class Ranking(dict[str, Any]):
    """The fields of `rank --json`."""

    def frame(self) -> Any:
        """A pandas data frame, with a row for each player."""
        return _frame(
            {key: each[key] for key in ("name", "rank", "matches")} | each["rating"] for each in self["ranking"]
        )

    def _repr_html_(self) -> str:
        from arena.reporting import page  # Charts are slow to import.
        from arena.tasks.rank import report as leaderboard  # Charts are slow to import.

        return _framed(page.render(leaderboard.contents(self)))


class Audits(list[dict[str, Any]]):
    """The lines of `--json`, which show themselves as a summary does."""

    def __init__(self, summary: Summary) -> None:
        super().__init__(summary["audits"])
        self.frame, self._repr_html_ = summary.frame, summary._repr_html_
