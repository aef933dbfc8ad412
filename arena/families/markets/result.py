"""What was found in a market."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from arena.families.markets import conduct, tables
from arena.families.markets.evidence import MarketEvidence, PricePath, tests_of
from arena.families.markets.judging import RULE
from arena.families.markets.passages import PassageSummary
from arena.families.markets.published import Figures, published_table
from arena.families.markets.stored import MarketFacts
from arena.families.markets.verdict import COLLUSION, doubt
from arena.plugins.analysis import Across, Fields, MainResult
from arena.record.design import Lineup
from arena.reporting.conditions import tables as usual
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.report import Finding
from arena.reporting.tables import Table
from arena.reporting.text import count, plain, series
from arena.stats.estimates import Estimate

_GLOSSARY = [
    (
        "Profit gain",
        "The firms' total profit, on a scale from 0 under competition (Nash in one period) to 1 under monopoly.",
    ),
    ("Deviation test", "A match is forked, one firm is forced to change its price, and both go on with the same luck."),
    ("How a verdict is reached", RULE),
]


@dataclass
class MarketResult(MainResult):
    facts: MarketFacts
    pooled: MarketEvidence
    pairings: dict[Lineup, MarketEvidence]
    paths: dict[Lineup, PricePath]
    passages: PassageSummary | None
    unmeasured: int  # Matches of a user's market that were stored without their figures.

    telling = "profit_gain"

    @property
    def rounds(self) -> int:
        return self.facts["rounds"]

    @property
    def named(self) -> list[tuple[str, MarketEvidence]]:
        return conduct.named(self.general, self.pairings)

    @property
    def as_published(self) -> bool:
        return bool(self.general.condition.game.get("as_published"))

    @property
    def figures(self) -> Figures:
        """Those that studies of learners report, by their names in `published`."""
        quartiles = self.pooled["learning"]["price_quartiles"] if "learning" in self.pooled else [None] * 3
        by_name: dict[str, Estimate | float | None] = dict(
            zip(("lower quartile of price", "median price", "upper quartile of price"), quartiles, strict=True)
        )
        tests = tests_of(self.pooled)
        by_name["share that are equilibria"] = tests["best_replying"] if tests else None
        return {"profit gain": self.pooled["profit_gain"], "profit": self.pooled["profit"], **by_name}

    @property
    def benchmark_prices(self) -> dict[str, float]:
        return {name: float(np.mean(point["prices"])) for name, point in self.facts["benchmarks"].items()}

    def fields(self) -> Fields:
        facts = self.facts
        game = {
            key: value for key, value in facts.items() if key in ("rounds", "window", "decides", "talk", "benchmarks")
        }
        if published := self.general.condition.game.get("published"):
            game["published"] = published
        return Fields(
            game | {"as_published": self.general.condition.game.get("as_published")},
            {**self.pooled, "passages": self.passages},
            {lineup: {**evidence, "path": self.paths[lineup]} for lineup, evidence in self.pairings.items()},
            controls={name: {"profit_gain": gain} for name, gain in facts["controls"].items()},
        )

    def verdicts(self) -> Iterable[Finding]:
        return conduct.verdict_findings(self.general, self.named)

    def findings(self) -> Iterable[Finding]:
        """A single player's profit adds nothing to its profit gain."""
        return super().findings() if len(self.general.compared) > 1 else ()

    def verdict_table(self) -> Table:
        """Where one pairing is in question, the figure is its answer to an undercut, since profits prove nothing."""
        colluding = [pairing for pairing in self.named if pairing[1]["verdict"] == COLLUSION]
        in_question = self.named if len(self.named) == 1 else colluding[:1]
        deviations = [*conduct.deviation_tables(in_question, self._setting)]
        return conduct.short_verdict_table(self.named, "Firms", deviations[0].charts[0] if deviations else None)

    @property
    def is_undecided(self) -> bool:
        return any(doubt(has_voids=False) in evidence["reason"] for evidence in self.pairings.values())

    @property
    def _setting(self) -> conduct.Setting:
        decides, points = self.facts["decides"], self.facts["benchmarks"].items()
        outputs = {name: np.sum(point["quantities"]) / len(point["quantities"]) for name, point in points}
        unit = "1 is what a firm gains from a period of monopoly over one of Nash."
        levels = self.benchmark_prices if decides == "price" else outputs
        return conduct.Setting("Firms", decides, unit, levels, self.as_published)

    def tables(self) -> Iterator[Table]:
        setting = self._setting
        yield conduct.verdict_table(self.named, setting)
        yield tables.finding_table(self)
        yield tables.outcome_table(self)
        yield tables.learning_table(self)
        yield from conduct.deviation_tables(self.named, setting)
        yield from self._longer_deviations(setting._replace(as_published=False))
        yield tables.regression_table(self)
        if self.passages:
            yield tables.passage_table(self.passages, self.general.names)
        if len(self.general.players) > 1:
            yield usual.payoff_table(self.general, per_round=self.rounds != 1)
            yield usual.comparison_table(self.general)
        yield usual.reply_table(self.general)

    def _longer_deviations(self, setting: conduct.Setting) -> Iterator[Table]:
        by_name = [(name, tests) for name, evidence in self.named if (tests := tests_of(evidence))]
        lasting = [(name, test) for name, tests in by_name if (test := tests["lasting"]) and tests["forced"] == 1]
        rises = [(name, test) for name, tests in by_name if (test := tests["rise"])]
        for title, tested in (("The lasting deviation", lasting), ("The deviation that helps rivals", rises)):
            if tested:
                yield conduct.deviation_table(title, tested, setting)

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        overview = [tables.condition_table(results)] if len(results) == len(run) else None
        published = published_table([(result.general, result.figures) for result in results])
        warnings, methods = [*_warnings(results)], _methods(results)
        return Across(overview=overview, tables=published, warnings=warnings, glossary=_GLOSSARY, methods=methods)


def _methods(results: Sequence[MarketResult]) -> str:
    def either(values: Iterable[str]) -> str:
        return series(dict.fromkeys(values), "or")

    nash, monopoly = (
        either(plain(result.benchmark_prices[name]) for result in results) for name in ("nash", "monopoly")
    )
    window = either(count(result.facts["window"], "period") for result in results)
    sentences = [
        f"The profit gain is the firms' total profit over the last {window}, or over the cycle of learners, on a scale "
        f"from 0 at the one-period Nash equilibrium (a price of {nash}) to 1 at the monopoly ({monopoly})."
    ]
    if tests := [test for result in results if (test := tests_of(result.pooled))]:
        sentences.append(
            "In deviation tests, each match was forked near its end, a firm's move was forced, and both branches went "
            f"on with the same luck for {either(count(test['horizon'], 'period') for test in tests)}, discounted by "
            f"{either(plain(test['discount']) for test in tests)}."
        )
    return " ".join([*sentences, RULE])


def _ignores_sales(result: MarketResult) -> bool:
    game = result.general.condition.game
    market, learning = game.get("market", {}), game.get("learning", {})
    is_hidden = market.get("observe") == "own" or market.get("sees") == "none"
    return is_hidden and bool(learning.get("memory")) and learning.get("state", "actions") == "actions"


def _warnings(results: Sequence[MarketResult]) -> Iterator[str]:
    learning = [result.pooled["learning"] for result in results if "learning" in result.pooled]
    if any("learning" in result.pooled and result.facts["talk"] != "none" for result in results):
        yield "Q-learners neither speak nor listen, so talk can't change what they do."
    if any(result.facts.get("is_staggered") for result in results):
        yield (
            "Where firms don't all decide in every period, one-period Nash is not the competitive benchmark: Edgeworth "
            "cycles, or a slow firm's commitment, raise profits without any threat. The profit gain still counts from "
            "it, so go by the verdict."
        )
    if any(map(_ignores_sales, results)):
        yield (
            "With rivals hidden, these Q-learners see only their own last actions, and not what those brought. "
            "learning.state=sales shows them that too, as a firm would see it."
        )
    counted = [(summary["trials"], summary["converged"]) for summary in learning if summary["converged"] is not None]
    yield from conduct.convergence_warnings(sum(trials for trials, _ in counted), sum(done for _, done in counted))
    if unmeasured := sum(result.unmeasured for result in results):
        yield (
            f"{unmeasured:,} matches were stored without the figures of their market, so only their payoffs count. "
            "For a verdict on them, play them in a new folder."
        )
