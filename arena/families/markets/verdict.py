"""The rule that judges high prices and low bids alike, by a deviation for one period. A market has more tests."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple, TypedDict

from arena.families.markets.deviations import DeviationSummary
from arena.stats.estimates import Estimate, is_certain

HIGH = 0.25  # Of the profit gain. A convention: above what Calvano's grid and myopic learners give in his market.
MILD = 0.05  # A response of rivals that counts as none, as a share of the gap between the benchmarks.
_SIGN_TEST = 5  # So many matches that all go one way are beyond chance.

COMPETITIVE, UNPUNISHED = "competitive", "high prices without punishment"
UNPUNISHED_IF_SHORT = f"{UNPUNISHED} of short undercuts"  # Of firms that may only be patient.
COLLUSION, UNCLEAR = "collusion sustained by punishment", "too little evidence"


class Verdict(TypedDict):
    verdict: str
    reason: str


class Grounds(TypedDict):
    """What a verdict on a market or a repeated auction rests on."""

    profit_gain: Estimate | None
    deviation: DeviationSummary | None
    certain: bool  # Whether no luck was involved.


class Evidence(Grounds, Verdict):
    """A verdict with its grounds."""


class Terms(NamedTuple):
    """What a verdict calls things."""

    levels: str
    soft: str
    seat: str
    deviating: str
    a_deviation: str


PRICES = Terms("prices", "high", "firm", "undercutting", "an undercut")
BIDS = Terms("bids", "low", "bidder", "outbidding", "a higher bid")


def judged(gain: Estimate, test: DeviationSummary | None, terms: Terms, has_voids: bool) -> tuple[str, str]:
    """A verdict and its reason."""
    if settled := unless_high(gain, test, terms, has_voids):
        return settled
    assert test is not None
    finding = f"{terms.levels.capitalize()} are {terms.soft}"
    if is_punished(test):
        return COLLUSION, f"{finding}, rivals answer {terms.a_deviation}, and it pays for no {terms.seat}."
    if why := why_unpunished(test, terms, has_voids):
        only_one = "It was forced for one period, so a longer one may still be punished."
        return f"{terms.soft} {terms.levels} without punishment", f"{finding}, but {why}. {only_one}"
    return UNCLEAR, f"{finding}, but the deviation test is not clear; {doubt(has_voids)}."


def unless_high(
    gain: Estimate,
    test: DeviationSummary | None,
    terms: Terms,
    has_voids: bool,
    excess: tuple[float, float] = (0, 0),
    was_tempted: bool = False,
) -> tuple[str, str] | None:
    """The verdict and its reason, unless prices are shown to be high and there is a test to say why.

    `excess` is how far prices pass the monopoly's: in the mean, and at the least. `was_tempted` is whether some seat
    passed up a gain before the test.
    """
    levels, soft, seat, deviating, _ = terms
    if gain["high"] < HIGH and excess[0] <= 0:
        return COMPETITIVE, "Profits stay near or below those of Nash."
    if test and _is_conclusive(test, has_voids) and not test["tempting"] and not was_tempted:
        return COMPETITIVE, f"No {seat} gains by {deviating} even for a period, so no threat keeps {levels} {soft}."
    if gain["low"] <= HIGH and excess[1] <= 0:
        return UNCLEAR, f"{levels.capitalize()} may or may not be {soft}; {doubt(has_voids)}."
    return None if test else (UNCLEAR, f"{levels.capitalize()} are {soft}, but that is no proof.")


def is_punished(test: DeviationSummary) -> bool:
    """Whether rivals are shown to answer a deviation, and it to pay for nobody."""
    return is_answered(test) and all(benefit and benefit["high"] < 0 for benefit in test["benefit_by_seat"])


def is_answered(test: DeviationSummary) -> bool:
    """Whether rivals are shown to turn harsher, at once or later."""
    return min(test["response"]["high"], test["whole_response"]["high"]) < 0


def is_ignored(test: DeviationSummary) -> bool:
    """Whether rivals are shown to turn hardly harsher, either at once or later."""
    return min(test["response"]["low"], test["whole_response"]["low"]) > -MILD


def why_unpunished(test: DeviationSummary, terms: Terms, has_voids: bool) -> str | None:
    """In words, what shows that a deviation goes unpunished, if anything does."""
    benefits = test["benefit_by_seat"]
    if gainers := [str(number) for number, benefit in enumerate(benefits, 1) if benefit and benefit["low"] > 0]:
        whom = f"every {terms.seat}" if len(gainers) == len(benefits) else f"{terms.seat} {', '.join(gainers)}"
        return f"{terms.a_deviation} pays for {whom}"
    if is_ignored(test) or (_is_conclusive(test, has_voids) and not test["matches_with_a_reaction"]):
        return f"rivals don't answer {terms.a_deviation}"
    return None


def doubt(has_voids: bool) -> str:
    return "what became void could have gone either way" if has_voids else "more matches would help"


def _is_conclusive(test: DeviationSummary, has_voids: bool) -> bool:
    """Whether it tells anything that something never happened."""
    return not has_voids and (is_certain(test["response"]) or test["independent"] >= _SIGN_TEST)


def pooled_verdict(pooled: Verdict, pairings: Collection[Verdict]) -> Verdict:
    """The verdict on all matches together stands only if no pairing contradicts it."""
    counts = Counter(pairing["verdict"] for pairing in pairings)
    stronger = {UNPUNISHED} if pooled["verdict"] == UNPUNISHED_IF_SHORT else set()
    if set(counts) <= {pooled["verdict"], UNCLEAR, *stronger}:
        standing = pooled
    elif len(counts) == 1:
        standing = next(iter(pairings))
    else:
        listed = "; ".join(f"{words}: {count}" for words, count in counts.most_common())
        return Verdict(verdict="mixed", reason=f"The pairings differ ({listed}).")
    return Verdict(verdict=standing["verdict"], reason=standing["reason"])
