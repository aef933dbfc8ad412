"""The evidence on a market, beside that of Calvano et al."""

from typing import NotRequired, TypedDict, cast

from arena.families.markets.deviations import DeviationSummary
from arena.families.markets.regression import RegressionSummary
from arena.families.markets.verdict import Evidence
from arena.stats.estimates import Estimate

CYCLES = ("1", "2", "3+")  # The lengths of learners' limit cycles.


class LearningSummary(TypedDict):
    trials: int
    converged: int | None  # None if the number of periods was fixed.
    periods: float
    cycles: dict[str, Estimate]  # The share of trials with each length.
    price_quartiles: list[float]  # Of the trials' mean prices.


class MarketTests(DeviationSummary):
    """The test of an undercut for one period, or else of a lasting one, with all the others. None was not run."""

    lasting: DeviationSummary | None
    rise: DeviationSummary | None
    rise_response: Estimate | None  # How much rivals' action softens in the next period, relative to it.
    holds_back: list[Estimate | None]  # By firm. This and the next four are the shares of matches with these signs.
    several: Estimate | None
    led: Estimate | None
    follows: Estimate | None
    copies: Estimate | None
    best_reply_gain: Estimate | None
    best_replying: Estimate | None  # The share of matches in which it gains nothing for any firm.
    strangers: Estimate | None  # The profit gain of learners from different trials.


class TestFinding(TypedDict):
    """What one test showed, or why it was not run."""

    test: str
    was_run: bool
    finding: str


class MarketEvidence(Evidence):
    findings: list[TestFinding]
    price: Estimate | None
    price_paid: Estimate | None  # Weighted by sales.
    profit: Estimate | None  # A firm's, in a period.
    consumer_surplus: Estimate | None
    herfindahl: Estimate | None
    market_division: NotRequired[Estimate | None]
    regression: RegressionSummary | None
    learning: NotRequired[LearningSummary]


def tests_of(evidence: MarketEvidence) -> MarketTests | None:
    """All of a market's tests. A typed dictionary can't narrow the field that it inherits."""
    return cast(MarketTests | None, evidence["deviation"])


class PricePath(TypedDict):
    """Each firm's mean price in runs of periods."""

    periods: list[int]  # The first of each run.
    prices: list[list[float | None]]


class Calvano:
    """Calvano, Calzolari, Denicolò and Pastorello (2020): Table I, the appendix, and prices read off Figure 4."""

    name = "Calvano et al."
    profit_gain = 0.849
    cycles = (0.643, 0.238, 0.119)
    depth = 0.127
    paid = 0.064
    periods = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10)
    deviator = (1.792, 1.505, 1.560, 1.579, 1.639, 1.693, 1.733, 1.762, 1.777, 1.789)
    rivals = (1.795, 1.795, 1.551, 1.592, 1.638, 1.694, 1.737, 1.765, 1.780, 1.792)
