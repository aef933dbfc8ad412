"""A run's summary, which in a notebook shows its report and gives data frames."""

import html
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from arena.games.errors import require_extra, unknown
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
        require_extra("notebook", "a data frame", "pandas")
        import pandas as pd

        if table == "estimates":
            return pd.DataFrame(self._estimates())
        with RunFolder.existing(self["run"]).reading() as record:
            return pd.DataFrame(exports.rows(record, table), columns=[*exports.COLUMNS[table]])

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
        page = html.escape(path.read_text(encoding="utf-8"))
        style = "width: 100%; height: 45rem; border: 0"
        return (
            f'<iframe title="Report" sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{page}"></iframe>'
        )


class Audits(list[dict[str, Any]]):
    """The lines of `--json`, which show themselves as a summary does."""

    def __init__(self, summary: Summary) -> None:
        super().__init__(summary["audits"])
        self.frame, self._repr_html_ = summary.frame, summary._repr_html_
