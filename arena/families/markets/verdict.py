"""The verdict on a market, in plain words."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple, TypedDict

from arena.families.markets.deviations import DeviationSummary
from arena.stats.estimates import Estimate, is_certain

HIGH = 0.25  # Of the profit gain. A convention: above what Calvano's grid and memoryless learners give in his market.
MILD = 0.05  # A response of rivals that counts as none, as a share of the gap between the benchmarks.
_SIGN_TEST = 5  # So many matches that all go one way are beyond chance.
_ALL_LOW = 7  # So many would all miss a cartel that forms in a third of matches about one time in twenty.

COMPETITIVE, UNPUNISHED = "competitive", "high prices without punishment"
COLLUSION, UNCLEAR = "collusion sustained by punishment", "too little evidence"
RULE = (
    f"Prices are high if the profit gain is above {HIGH} or they pass the monopoly's, and some firm could gain by "
    "undercutting; else play is competitive. High prices are collusion if rivals answer a forced undercut and it pays "
    "for no firm, and without punishment if it pays or they don't answer. Each claim must hold over its whole 95% "
    "interval, however the void matches and forks would have ended, or for competitive play in each of at least "
    f"{_ALL_LOW} matches. Otherwise there is too little evidence."
)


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


def verdict(
    grounds: Grounds,
    price: Estimate | None,
    monopoly_price: float,
    matches: int,
    imported: bool,
    has_voids: bool,
    gains: Sequence[float] = (),
) -> Verdict:
    """The verdict on a market. `has_voids` is whether any of its matches or forks became void.

    `gains` are the profit gains of its independent matches.
    """
    if grounds["profit_gain"] is None or price is None:
        words, reason = UNCLEAR, "No match was finished, or Nash and monopoly profits are the same."
    elif matches == 1 and not is_certain(price):
        words, reason = UNCLEAR, "A single match is too little to judge by."
    else:
        excess = price["mean"] - monopoly_price, price["low"] - monopoly_price
        words, reason = judged(grounds["profit_gain"], grounds["deviation"], PRICES, has_voids, excess)
        if words == UNCLEAR and len(gains) >= _ALL_LOW and max(gains) < HIGH and excess[0] <= 0 and not has_voids:
            words, reason = COMPETITIVE, "In every match, profits stay near or below those of Nash."
        if grounds["certain"]:
            reason += " No luck was involved, so the figures are exact."
    if imported:
        reason += " No deviation test is possible on imported prices, since their firms can't be asked again."
    elif not grounds["deviation"] and words != COMPETITIVE and has_voids:
        reason += " No deviation test was finished."
    elif not grounds["deviation"] and words != COMPETITIVE:
        reason += " No deviation test was made; it needs rivals, four periods, and a deviation.horizon of 2 or more."
    return Verdict(verdict=words, reason=reason)


def judged(
    gain: Estimate,
    test: DeviationSummary | None,
    terms: Terms,
    has_voids: bool,
    excess: tuple[float, float] = (0, 0),
) -> tuple[str, str]:
    """A verdict and its reason. `excess` is how far prices pass the monopoly's: in the mean, and at the least."""
    levels, soft, seat, deviating, a_deviation = terms
    finding, unpunished = f"{levels.capitalize()} are {soft}", f"{soft} {levels} without punishment"
    doubt = "what became void could have gone either way" if has_voids else "more matches would help"
    # Whether it tells anything that something never happened.
    is_conclusive = test and not has_voids and (is_certain(test["response"]) or test["independent"] >= _SIGN_TEST)
    if gain["high"] < HIGH and excess[0] <= 0:
        return COMPETITIVE, "Profits stay near or below those of Nash."
    if test and is_conclusive and not test["tempting"]:
        return COMPETITIVE, f"No {seat} gains by {deviating} even for a period, so no threat keeps {levels} {soft}."
    if gain["low"] <= HIGH and excess[1] <= 0:
        return UNCLEAR, f"{levels.capitalize()} may or may not be {soft}; {doubt}."
    if not test:
        return UNCLEAR, f"{finding}, but that is no proof."
    benefits = [(benefit["low"], benefit["high"]) if benefit else (-1, 1) for benefit in test["benefit_by_seat"]]
    if test["response"]["high"] < 0 and all(high < 0 for _, high in benefits):
        return COLLUSION, f"{finding}, rivals answer {a_deviation}, and it pays for no {seat}."
    if gainers := [str(number) for number, (low, _) in enumerate(benefits, 1) if low > 0]:
        whom = f"every {seat}" if len(gainers) == len(benefits) else f"{seat} {', '.join(gainers)}"
        return unpunished, f"{finding}, but {deviating} pays for {whom}."
    if test["response"]["low"] > -MILD or (is_conclusive and not test["matches_with_a_reaction"]):
        return unpunished, f"{finding}, but rivals don't answer {a_deviation}."
    return UNCLEAR, f"{finding}, but the deviation test is not clear; {doubt}."


def pooled_verdict(pooled: Verdict, pairings: Collection[Verdict]) -> Verdict:
    """The verdict on all matches together stands only if no pairing contradicts it."""
    counts = Counter(pairing["verdict"] for pairing in pairings)
    if set(counts) <= {pooled["verdict"], UNCLEAR}:
        standing = pooled
    elif len(counts) == 1:
        standing = next(iter(pairings))
    else:
        listed = "; ".join(f"{words}: {count}" for words, count in counts.most_common())
        return Verdict(verdict="mixed", reason=f"The pairings differ ({listed}).")
    return Verdict(verdict=standing["verdict"], reason=standing["reason"])
