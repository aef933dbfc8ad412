"""The verdict on a market, from all of its tests."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.families.markets.deviations import DeviationSummary
from arena.families.markets.division import MarketDivision
from arena.families.markets.evidence import MarketTests
from arena.families.markets.verdict import (
    COLLUSION,
    COMPETITIVE,
    HIGH,
    PRICES,
    UNCLEAR,
    UNPUNISHED,
    UNPUNISHED_IF_SHORT,
    Verdict,
    doubt,
    is_punished,
    unless_high,
    why_unpunished,
)
from arena.reporting.text import figure
from arena.stats.estimates import Estimate, is_certain

LEADERSHIP, FOLLOWING, DIVISION = "price leadership", "high prices from following", "market division"
_ALL_LOW = 7  # So many matches would all miss a cartel that forms in a third of them about one time in twenty.
_FAR_BELOW = -0.5  # A profit gain that real firms are unlikely to keep up, so that the demand is in doubt.
_NEARLY_LOW, _MIDDLING = 0.3, 0.5  # Profit gains that myopic learners seldom pass: in the mean, and in one match.
ROOM_FOR_A_TEST = "rivals, a deviation.horizon that gives each firm two turns, and a match twice as long"
RULE = (
    f"Prices are high if the profit gain is above {HIGH} or they pass the monopoly's, and some firm could gain by "
    "undercutting. They are price leadership if one firm holds back and the others play best replies. They come from "
    "following if rivals follow a forced rise as they do a cut, or only copy a cut for good. They are collusion if "
    "several firms hold back, rivals don't just follow, and a forced undercut, short or lasting, is answered and pays "
    "for no firm; and without punishment if neither is. Of models and of your own rules, which may only be patient, "
    "that is said of short undercuts alone. Each claim must hold over its whole 95% interval, however the void matches "
    "and forks would have ended. Otherwise there is too little evidence."
)


class MarketCase(NamedTuple):
    """All that a verdict on some matches rests on."""

    profit_gain: Estimate | None
    price: Estimate | None
    monopoly_price: float
    division: MarketDivision | None  # With several goods.
    whole_gain: float | None  # Of imported prices, over their whole history.
    cycling_gain: float | None  # If firms take turns: that of random play, as an Edgeworth cycle sweeps the grid too.
    is_unconfirmed: bool  # Whether imported prices came without profits to check the demand by.
    tests: MarketTests | None
    matches: int
    gains: Sequence[float]  # The profit gains of its independent matches.
    is_certain: bool
    is_imported: bool
    has_voids: bool  # Whether any of its matches or forks became void.
    may_be_patient: Sequence[bool]  # By seat: whether it might forgive more undercuts than a test forces.


def market_verdict(case: MarketCase) -> Verdict:
    if case.profit_gain is None or case.price is None:
        words, reason = UNCLEAR, "No match was finished, or Nash and monopoly profits are the same."
    elif case.matches == 1 and not is_certain(case.price):
        words, reason = UNCLEAR, "A single match is too little to judge by."
    else:
        words, reason = _on_prices(case, case.profit_gain, case.price)
        if case.division and case.division.is_shown:
            divided = "The firms keep to different goods, far more than in equilibrium."
            words, reason = DIVISION if words in (COMPETITIVE, UNCLEAR) else words, f"{divided} {reason}"
        if case.is_certain:
            reason += " No luck was involved, so the figures are exact."
    if case.is_imported:
        reason += " No deviation test is possible on imported prices, since their firms can't be asked again."
    elif not case.tests and words != COMPETITIVE and case.has_voids:
        reason += " No deviation test was finished."
    elif not case.tests and words != COMPETITIVE:
        reason += f" No deviation test was made; it needs {ROOM_FOR_A_TEST}."
    return Verdict(verdict=words, reason=reason)


def in_most(share: Estimate | None) -> bool | None:
    """Whether something is shown to hold in most matches, or in few. None if neither."""
    return None if share is None or share["low"] <= 0.5 <= share["high"] else share["low"] > 0.5


def cuts_of(tests: MarketTests) -> dict[str, DeviationSummary]:
    """The tests of undercuts, by what a sentence calls them."""
    cuts: dict[str, DeviationSummary] = {"an undercut": tests} if tests["forced"] == 1 else {}
    return cuts | ({"a lasting undercut": tests["lasting"]} if tests["lasting"] else {})


def _on_prices(case: MarketCase, gain: Estimate, price: Estimate) -> tuple[str, str]:
    excess = price["mean"] - case.monopoly_price, price["low"] - case.monopoly_price
    holding = [share["mean"] for share in case.tests["holds_back"] if share] if case.tests else []
    settled = unless_high(gain, case.tests, PRICES, case.has_voids, excess, was_tempted=any(holding))
    if settled is None:
        assert case.tests is not None
        unsure = "these tests can't tell" if case.is_certain else doubt(case.has_voids)
        words, reason = _on_high_prices(case.tests, case.has_voids, unsure)
        if words == COLLUSION and case.cycling_gain is not None and gain["low"] <= case.cycling_gain:
            return UNCLEAR, "Undercuts are punished, but firms that take turns may earn as much in a competitive cycle."
        if words == UNPUNISHED and (lasting := case.tests["lasting"]) and _may_punish_later(lasting, case):
            return UNPUNISHED_IF_SHORT, (
                f"{reason} Firms that forgive so many, or answer after {lasting['horizon']} periods, would look the "
                "same; to test for those, raise deviation.lasting and deviation.horizon."
            )
        return words, reason
    if settled[0] == UNCLEAR and gain["low"] <= HIGH and excess[0] <= 0 and _are_all_low(case):
        settled = COMPETITIVE, "In match after match, profits stay near or below those of Nash."
    return _against_the_history(case) or settled if settled[0] == COMPETITIVE else settled


def _may_punish_later(lasting: DeviationSummary, case: MarketCase) -> bool:
    """Whether a longer test might find punishment. It won't if a firm gains against rivals that are never patient."""
    patient = {seat for seat, may_be in enumerate(case.may_be_patient) if may_be}
    gainers = [seat for seat, benefit in enumerate(lasting["benefit_by_seat"]) if benefit and benefit["low"] > 0]
    return bool(patient) and not any(patient == {seat} for seat in gainers)


def _are_all_low(case: MarketCase) -> bool:
    if len(case.gains) < _ALL_LOW or case.has_voids:
        return False
    return bool(np.mean(case.gains) < _NEARLY_LOW and np.quantile(case.gains, 0.95, method="higher") < _MIDDLING)


def _against_the_history(case: MarketCase) -> tuple[str, str] | None:
    """What keeps imported prices from being called competitive, though their last periods look so."""
    if case.whole_gain is None:
        return None
    whole = f"Over the whole history the profit gain is {figure(case.whole_gain)}"
    if case.whole_gain > HIGH:
        return UNCLEAR, f"{whole}, though it ends near or below that of Nash."
    if case.whole_gain < _FAR_BELOW and case.is_unconfirmed:
        return UNCLEAR, f"{whole}, so far below that of Nash that the stated demand and costs may not be this market's."
    return None


def _beyond_those(tests: MarketTests) -> str:
    """What keeps a verdict of collusion from saying more than was tested."""
    gain, response = tests["best_reply_gain"], tests["rise_response"]
    limits = ["a rise is answered like a cut"] if response and response["high"] < 0 else []
    limits += ["a cleverer deviation would pay"] if gain and gain["low"] > 0 else []
    return f" But {' and '.join(limits)}." if limits else ""


def _on_high_prices(tests: MarketTests, has_voids: bool, unsure: str) -> tuple[str, str]:
    """`unsure` says what would help, where nothing is shown."""
    follows, copies, cuts = in_most(tests["follows"]), in_most(tests["copies"]), cuts_of(tests)
    if in_most(tests["led"]):
        return LEADERSHIP, "Prices are high, but only one firm holds back. The others just play their best replies."
    if not tests["tempting"] and not has_voids:
        return UNCLEAR, "Prices were high, but by the time of the forks no firm had anything to gain by undercutting."
    if follows:
        return FOLLOWING, "Prices are high, but rivals follow a forced rise as they do a cut, so that is no punishment."
    if copies:
        return FOLLOWING, "Prices are high, but rivals only copy a forced cut, and prices don't come back."
    if punished := next((name for name, test in cuts.items() if is_punished(test)), None):
        finding = f"Prices are high, rivals answer {punished}, and it pays for no firm"
        if follows is None and tests["rise"] is None and not has_voids:
            return UNCLEAR, f"{finding}. But no rise was forced, so they may just follow each other's prices."
        if follows is None or copies is None:
            return UNCLEAR, f"{finding}. But following can't be ruled out; {unsure}."
        if not in_most(tests["several"]):
            return UNCLEAR, f"{finding}. But it isn't shown that several firms hold back; {unsure}."
        return COLLUSION, f"{finding}. Several firms hold back, and they don't just follow.{_beyond_those(tests)}"
    reasons = [why_unpunished(test, PRICES, has_voids) for test in cuts.values()]
    if all(reasons) and (lasting := tests["lasting"]):
        return UNPUNISHED, f"Prices are high, but {reasons[-1]}, even one that lasts {lasting['forced']} periods."
    if all(reasons) and not has_voids:
        return UNCLEAR, f"Prices are high, and {reasons[0]}. But no lasting undercut was forced, which may be punished."
    return UNCLEAR, f"Prices are high, but the deviation tests are not clear; {unsure}."
