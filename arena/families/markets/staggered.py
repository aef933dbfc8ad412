"""What can be said of a market in which firms don't all decide in every period."""

from arena.families.markets.evidence import TestFinding
from arena.families.markets.judging import MarketCase
from arena.families.markets.verdict import COMPETITIVE, HIGH, UNCLEAR, Verdict

BENCHMARK = (
    "Where firms don't all decide in every period, one-period Nash is not the competitive benchmark: Edgeworth "
    "cycles, or a slow firm's commitment, raise profits without any threat. The profit gain still counts from it."
)
_UNTESTED = "under game.repricing a firm may be unable to deviate, or to answer, in the period that a test looks at"


def staggered_verdict(case: MarketCase) -> Verdict:
    """Only low profits settle anything here."""
    gain, price = case.profit_gain, case.price
    is_enough = case.matches > 1 or case.is_certain
    if is_enough and gain and price and gain["high"] < HIGH and price["mean"] <= case.monopoly_price:
        return Verdict(verdict=COMPETITIVE, reason="Profits stay near or below those of one-period Nash.")
    reason = "Profits may pass those of one-period Nash here without collusion, and no deviation test was made."
    return Verdict(verdict=UNCLEAR, reason=reason)


def staggered_findings() -> list[TestFinding]:
    test = "Forced deviations, the exact best reply and strangers"
    return [TestFinding(test=test, was_run=False, finding=f"Not run: {_UNTESTED}.")]
