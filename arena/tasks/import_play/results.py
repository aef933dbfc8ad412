"""What a run of imported prices says: the screens, after a verdict if the market's demand is known."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from arena.families.markets.importing import assumed_demand, demand_and_costs, no_verdict, unjudged_because
from arena.families.markets.result import MarketResult
from arena.families.markets.stored import market_of
from arena.families.markets.verdict import doubt
from arena.families.screens.result import GLOSSARY, METHODS, PanelScreens
from arena.families.screens.stored import imported_histories
from arena.plugins.task import TaskResult
from arena.record.counts import match_counts, run_calls
from arena.record.design import Condition
from arena.record.store import Record
from arena.reporting.report import Finding, Report, Term
from arena.reporting.text import count
from arena.tasks.play.summary import TournamentResult

IMPORTED_FROM = "Imported from "  # A run's summary is this, the name of its file, and a full stop.
_OF_PAYOFFS = ("Payoffs", "Who earns more")  # Tables that need the file's profits, as only those give a market's size.
_TERMS: list[Term] = [
    ("Match", "Here, the whole history of one market."),
    ("Deal", "Here, one market. Intervals take the markets to be independent."),
]


class _Source(NamedTuple):
    """The file that a run was made from, and the releases that read it."""

    file: str
    versions: Sequence[str]

    @classmethod
    def of(cls, record: Record) -> Self:
        summary = record.note("config").get("summary", "")
        return cls(summary.removeprefix(IMPORTED_FROM).removesuffix(".") or "a file", record.note("versions", []))

    def in_methods(self, screens: PanelScreens) -> str:
        return f"We analysed {self.file} with Nash Arena {', '.join(self.versions)}. {screens.sample()}".strip()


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
        self._condition, self._source = condition, _Source.of(record)
        self._screens = PanelScreens(imported_histories(record, condition))
        market = self._conditions[0].main
        assert isinstance(market, MarketResult)
        self._market = market
        if market.pooled["profit_gain"] and (assumed := assumed_demand(condition, record.note("config")["game"])):
            values = " ".join(f"game.{key}={value}" for key, value in assumed.items())
            self._warnings.append(
                f"The profit gain and the verdict rest on defaults that you didn't state: {values}. Give your "
                "market's own, or a column of profits that confirms them."
            )

    def fields(self) -> Mapping[str, object]:
        return {**super().fields(), "screens": self._screens.fields()}

    def report(self) -> Report:
        screens = self._screens
        if not self._market.pooled["profit_gain"]:
            cause = "every market has a gap or an invalid number, and so is void."
            if self._matches["finished"]:
                cause = "competition and a cartel would earn the same in the market as it is stated."
            return _screens_report(screens, self._source, no_verdict(cause))
        report, verdicts = super().report(), self._verdicts()
        (section,) = report.sections
        hidden = _OF_PAYOFFS if self._condition.game.get("unconfirmed") else ()
        tables = [table for table in section.tables if table.title not in hidden]
        answer = 2 if len(verdicts) == 2 else 1  # One verdict and its reason, or the count of several.
        return replace(
            report,
            title=f"Verdict and screens for collusion in {self._source.file}",
            findings=[*verdicts[:answer], *screens.findings(), *verdicts[answer:]],
            size=f"{count(self._matches['finished'], 'market')} judged, {screens.screened:,} screened.",
            warnings=self._warnings,
            sections=[
                replace(section, heading="The verdict, and what it rests on", tables=[*tables, *screens.overview()]),
                *screens.sections(),
            ],
            glossary=[*report.glossary, *GLOSSARY, *_TERMS],
            methods=f"{self._source.in_methods(screens)} {self._method_of_gain()} {METHODS}",
        )

    def _verdicts(self) -> list[Finding]:
        """A tournament's verdicts, in the words of someone who has markets, and no matches or deals."""
        verdicts = [*self._market.verdicts()]
        for of_play, of_markets in (
            (self._market.general.basis(), ""),
            (doubt(has_voids=False), "more markets would help"),
            ("In match after match", "In market after market"),
            ("A single match", "A single market"),
        ):
            verdicts = [verdict.replace(of_play, of_markets) for verdict in verdicts]
        return verdicts

    def _method_of_gain(self) -> str:
        model = "our own model of the market"
        if market := market_of(self._condition):
            parameters = ", ".join(f"{key}={value}" for key, value in demand_and_costs(market).items())
            model = f"a {type(market).__name__} market with {parameters}"
        method = (
            f"The profit gain is that of a market's last {count(self._market.facts['window'], 'period')}, from 0 at "
            f"the one-period Nash equilibrium to 1 at the monopoly of {model}."
        )
        if self._condition.matches == 1:
            return method
        return f"{method} Its intervals are 95% intervals over markets, which allow for outcomes that were not seen."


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
        self._source = _Source.of(record)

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
        return _screens_report(self._screens, self._source, self._reason)


def _screens_report(screens: PanelScreens, source: _Source, reason: str) -> Report:
    """The report on prices that have no profit gain. `reason` says why."""
    return Report(
        title=f"Screens for collusion in {source.file}",
        findings=[*screens.findings(), reason],
        main_table=screens.main_table(),
        size=f"{count(screens.screened, 'market')} screened.",
        across=screens.overview(),
        sections=screens.sections(),
        glossary=GLOSSARY,
        methods=f"{source.in_methods(screens)} {METHODS}",
    )
