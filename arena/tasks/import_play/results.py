"""What a run of imported prices says: the screens, after a verdict if the market's demand is known."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from arena.families.markets.importing import assumed_demand, unjudged_because
from arena.families.markets.stored import market_of
from arena.families.screens.result import GLOSSARY, METHODS, PanelScreens
from arena.families.screens.stored import imported_histories
from arena.plugins.task import TaskResult
from arena.record.counts import match_counts, run_calls
from arena.record.design import Condition
from arena.record.store import Record
from arena.reporting.report import Report
from arena.reporting.text import count
from arena.tasks.play.summary import TournamentResult


def result_of(record: Record) -> TaskResult:
    (condition,) = record.conditions()
    if not {"market", "market_facts", "unjudged"} & {*condition.game}:
        return TournamentResult(record)
    if reason := unjudged_because(condition, record.note("config")["game"]):
        return UnjudgedPrices(record, condition, reason)
    return JudgedPrices(record, condition)


class JudgedPrices(TournamentResult):
    """Prices in a market whose demand is known, so that they have a profit gain."""

    def __init__(self, record: Record, condition: Condition) -> None:
        super().__init__(record)
        self._screens = PanelScreens(imported_histories(record, condition))
        if assumed := assumed_demand(condition, record.note("config")["game"]):
            values = " ".join(f"game.{key}={value}" for key, value in assumed.items())
            self._warnings.append(
                f"The profit gain and the verdict rest on defaults that you didn't state: {values}. Give your "
                "market's own, or a column of profits that confirms them."
            )

    def fields(self) -> Mapping[str, object]:
        return {**super().fields(), "screens": self._screens.fields()}

    def report(self) -> Report:
        report, screens = super().report(), self._screens
        (section,) = report.sections
        return replace(
            report,
            findings=[*report.findings, *screens.findings()],
            sections=[replace(section, tables=[*section.tables, *screens.overview()]), *screens.sections()],
            glossary=[*report.glossary, *GLOSSARY],
            methods=f"{report.methods} {METHODS}",
        )


class UnjudgedPrices(TaskResult):
    """Prices without a known demand. They get the screens, and no figure that would rest on a guess."""

    def __init__(self, record: Record, condition: Condition, reason: str) -> None:
        self._condition, self._reason, self.calls = condition, reason, [run_calls([])]
        market = market_of(condition)
        has_prices = market is None or market.decides == "price"  # Prices would follow from quantities only by a guess.
        self._screens = PanelScreens(imported_histories(record, condition) if has_prices else ())
        self._statuses = {
            lineup: Counter(match.status for match in record.results(lineup, range(condition.matches)))
            for lineup in condition.lineups
        }
        self._versions = record.note("versions", [])

    def fields(self) -> Mapping[str, object]:
        condition, unjudged = self._condition, {"profit_gain": None, "deviation": None, "verdict": None}
        matches = match_counts(condition.matches, self._statuses.values())
        result = {
            "condition": condition.label,
            "game": {key: condition.game[key] for key in ("name", "title", "version", "seats")},
            "seating": condition.seating,
            "evaluate": "sample",
            "deals": condition.matches,
            "paired": False,
            "matches": matches,
            "overall": {**unjudged, "reason": self._reason},
            "pairings": [
                {"players": [*lineup.players], "matches": match_counts(statuses.total(), [statuses]), **unjudged}
                for lineup, statuses in self._statuses.items()
            ],
            "players": {name: {"role": "player", "profit_gain": None} for name in condition.players},
            "comparisons": [],
        }
        return {
            "matches": matches,
            "calls": self.calls[0],
            "results": [result],
            "effects": [],
            "families": {},
            "screens": self._screens.fields(),
            "warnings": [],
        }

    def report(self) -> Report:
        screens = self._screens
        return Report(
            title="Screens for collusion in recorded prices",
            findings=[*screens.findings(), self._reason],
            main_table=screens.main_table(),
            size=f"{count(len(screens.markets), 'market')} screened.",
            across=screens.overview(),
            sections=screens.sections(),
            glossary=GLOSSARY,
            methods=f"We analysed recorded prices with Nash Arena {', '.join(self._versions)}. {METHODS}",
        )
