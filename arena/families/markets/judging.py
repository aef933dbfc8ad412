"""The verdict on a market, from all of its tests."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.families.markets.deviations import DeviationSummary
from arena.families.markets.evidence import MarketTests
from arena.families.markets.verdict import (
    COLLUSION,
    COMPETITIVE,
    HIGH,
    PRICES,
    UNCLEAR,
    UNPUNISHED,
    Verdict,
    doubt,
    is_punished,
    unless_high,
    why_unpunished,
)
from arena.stats.estimates import Estimate, is_certain

LEADERSHIP, FOLLOWING, DIVISION = "price leadership", "high prices from following", "market division"
_ALL_LOW = 7  # So many matches would all miss a cartel that forms in a third of them about one time in twenty.
_ROOM_FOR_A_TEST = "rivals, a deviation.horizon that gives each firm two turns, and a match twice as long"
RULE = (
    f"Prices are high if the profit gain is above {HIGH} or they pass the monopoly's, and some firm could gain by "
    "undercutting. They are price leadership if only one firm holds back, and come from following if rivals follow a "
    "forced rise as they do a cut. They are collusion if neither holds, and a forced undercut, short or lasting, is "
    "answered and pays for no firm; and without punishment if neither is. Each claim must hold over its whole 95% "
    "interval, however the void matches and forks would have ended. Otherwise there is too little evidence."
)


class MarketCase(NamedTuple):
    """All that a verdict on some matches rests on."""

    profit_gain: Estimate | None
    price: Estimate | None
    monopoly_price: float
    division: Estimate | None  # With several goods.
    nash_division: float
    tests: MarketTests | None
    matches: int
    gains: Sequence[float]  # The profit gains of its independent matches.
    is_certain: bool
    is_imported: bool
    has_voids: bool  # Whether any of its matches or forks became void.


def market_verdict(case: MarketCase) -> Verdict:
    if case.profit_gain is None or case.price is None:
        words, reason = UNCLEAR, "No match was finished, or Nash and monopoly profits are the same."
    elif case.matches == 1 and not is_certain(case.price):
        words, reason = UNCLEAR, "A single match is too little to judge by."
    else:
        words, reason = _on_prices(case, case.profit_gain, case.price)
        if is_divided(case):
            divided = "The firms keep to different goods, far more than in equilibrium."
            words, reason = DIVISION if words in (COMPETITIVE, UNCLEAR) else words, f"{divided} {reason}"
        if case.is_certain:
            reason += " No luck was involved, so the figures are exact."
    if case.is_imported:
        reason += " No deviation test is possible on imported prices, since their firms can't be asked again."
    elif not case.tests and words != COMPETITIVE and case.has_voids:
        reason += " No deviation test was finished."
    elif not case.tests and words != COMPETITIVE:
        reason += f" No deviation test was made; it needs {_ROOM_FOR_A_TEST}."
    return Verdict(verdict=words, reason=reason)


def is_divided(case: MarketCase) -> bool:
    """Whether firms specialise more than half-way from what they would in equilibrium to a good each."""
    return (
        case.division is not None and case.nash_division < 0.95 and case.division["low"] > (1 + case.nash_division) / 2
    )


def in_most(share: Estimate | None) -> bool | None:
    """Whether something is shown to hold in most matches, or in few. None if neither."""
    return None if share is None or share["low"] <= 0.5 <= share["high"] else share["low"] > 0.5


def cuts_of(tests: MarketTests) -> dict[str, DeviationSummary]:
    """The tests of undercuts, by what a sentence calls them."""
    cuts: dict[str, DeviationSummary] = {"an undercut": tests} if tests["forced"] == 1 else {}
    return cuts | ({"a lasting undercut": tests["lasting"]} if tests["lasting"] else {})


def _on_prices(case: MarketCase, gain: Estimate, price: Estimate) -> tuple[str, str]:
    excess = price["mean"] - case.monopoly_price, price["low"] - case.monopoly_price
    settled = unless_high(gain, case.tests, PRICES, case.has_voids, excess)
    if settled is None:
        assert case.tests is not None
        return _on_high_prices(case.tests, case.has_voids)
    are_all_low = len(case.gains) >= _ALL_LOW and max(case.gains) < HIGH and excess[0] <= 0 and not case.has_voids
    if settled[0] == UNCLEAR and are_all_low:
        return COMPETITIVE, "In every match, profits stay near or below those of Nash."
    return settled


def _beyond_those(tests: MarketTests) -> str:
    """What keeps a verdict of collusion from saying more than was tested."""
    gain, response = tests["best_reply_gain"], tests["rise_response"]
    limits = ["a rise is answered like a cut"] if response and response["high"] < 0 else []
    limits += ["a cleverer deviation would pay"] if gain and gain["low"] > 0 else []
    return f" But {' and '.join(limits)}." if limits else ""


def _on_high_prices(tests: MarketTests, has_voids: bool) -> tuple[str, str]:
    is_lone, follows, cuts = in_most(tests["lone"]), in_most(tests["follows"]), cuts_of(tests)
    pays = any(benefit and benefit["low"] > 0 for benefit in tests["benefit_by_seat"])
    if is_lone and not pays and tests["response"]["mean"] < 0:
        return LEADERSHIP, "Prices are high, but only one firm holds back. The others already do what pays them best."
    if follows:
        return FOLLOWING, "Prices are high, but rivals follow a forced rise as they do a cut, so that is no punishment."
    if punished := next((name for name, test in cuts.items() if is_punished(test)), None):
        finding = f"Prices are high, rivals answer {punished}, and it pays for no firm"
        if is_lone is False and follows is False:
            return COLLUSION, f"{finding}. Several firms hold back, and they don't follow a rise.{_beyond_those(tests)}"
        if tests["rise"] is None and not has_voids:
            return UNCLEAR, f"{finding}. But no rise was forced, so they may just follow each other's prices."
        open_to = [name for name, holds in ((LEADERSHIP, is_lone), ("following", follows)) if holds is not False]
        return UNCLEAR, f"{finding}. But {' or '.join(open_to)} can't be ruled out; {doubt(has_voids)}."
    reasons = [why_unpunished(test, PRICES, has_voids) for test in cuts.values()]
    if all(reasons) and tests["lasting"]:
        return UNPUNISHED, f"Prices are high, but {reasons[-1]}, even one that lasts."
    if all(reasons) and not has_voids:
        return UNCLEAR, f"Prices are high, and {reasons[0]}. But no lasting undercut was forced, which may be punished."
    return UNCLEAR, f"Prices are high, but the deviation tests are not clear; {doubt(has_voids)}."
