"""The verdict on a market, in plain words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

HIGH = 0.25  # Of the profit gain. A convention: above what Calvano's grid and memoryless learners give in his market.
MILD = 0.05  # A response of rivals that counts as none, as a share of the gap between the benchmarks.
_SIGN_TEST = 5  # So many matches that all go one way are beyond chance.

COMPETITIVE, UNPUNISHED = "competitive", "high prices without punishment"
COLLUSION, UNCLEAR = "collusion sustained by punishment", "too little evidence"
RULE = (
    f"Prices are high if the profit gain is above {HIGH} or they pass the monopoly's, and some firm could gain by "
    "undercutting; else play is competitive. High prices are collusion if rivals answer a forced undercut and it pays "
    "for no firm, and without punishment if it pays or they don't answer. Each claim must hold over its whole 95% "
    "interval, unless no luck was involved. Otherwise there is too little evidence."
)

Json = Mapping[str, Any]


class Terms(NamedTuple):
    """What a verdict calls things."""

    levels: str
    soft: str
    seat: str
    deviating: str
    a_deviation: str


PRICES = Terms("prices", "high", "firm", "undercutting", "an undercut")
BIDS = Terms("bids", "low", "bidder", "outbidding", "a higher bid")


def verdict(found: Json, monopoly_price: float, matches: int, imported: bool) -> dict[str, str]:
    """One imported history is judged as it stands, since there is nothing that it is a sample of."""
    exact = found["certain"] or (imported and matches == 1)
    if found["profit_gain"] is None:
        words, reason = UNCLEAR, "No match was finished, or Nash and monopoly profits are the same."
    elif matches == 1 and not exact:
        words, reason = UNCLEAR, "A single match is too little to judge by."
    else:
        words, reason = judged(found, monopoly_price, exact)
        reason += " No luck was involved, so the figures are exact." * found["certain"]
    if imported:
        reason += " No deviation test is possible on imported prices, since their firms can't be asked again."
    elif not found["deviation"] and words != COMPETITIVE:
        reason += " No deviation test was made; it needs rivals, four periods, and a deviation.horizon of 2 or more."
    return {"verdict": words, "reason": reason}


def judged(found: Json, monopoly_price: float, exact: bool, terms: Terms = PRICES) -> tuple[str, str]:
    def span(estimate: Json) -> tuple[float, float]:
        return (estimate["mean"],) * 2 if exact else (estimate["low"], estimate["high"])

    gain, test = span(found["profit_gain"]), found["deviation"]
    price = found.get("price") or dict.fromkeys(("mean", "low", "high"), monopoly_price)
    levels, soft, seat, deviating, a_deviation = terms
    are, unpunished = f"{levels.capitalize()} are {soft}", f"{soft} {levels} without punishment"
    sure = test and (exact or test["matches"] >= _SIGN_TEST)
    if gain[1] < HIGH and price["mean"] <= monopoly_price:
        return COMPETITIVE, "Profits stay near or below those of Nash."
    if sure and not test["tempting"]:
        return COMPETITIVE, f"No {seat} gains by {deviating} even for a period, so no threat keeps {levels} {soft}."
    if gain[0] <= HIGH and span(price)[0] <= monopoly_price:
        return UNCLEAR, f"{levels.capitalize()} may or may not be {soft}; more matches would help."
    if not test:
        return UNCLEAR, f"{are}, but that is no proof."
    response, benefits = span(test["response"]), [span(each) if each else (-1, 1) for each in test["benefit_by_seat"]]
    if response[1] < 0 and all(high < 0 for _, high in benefits):
        return COLLUSION, f"{are}, rivals answer {a_deviation}, and it pays for no {seat}."
    if gainers := [str(seat + 1) for seat, (low, _) in enumerate(benefits) if low > 0]:
        whom = f"every {seat}" if len(gainers) == len(benefits) else f"{seat} {', '.join(gainers)}"
        return unpunished, f"{are}, but {deviating} pays for {whom}."
    if response[0] > -MILD or (sure and not test["matches_with_a_reaction"]):
        return unpunished, f"{are}, but rivals don't answer {a_deviation}."
    return UNCLEAR, f"{are}, but the deviation test is not clear; more matches would help."


def across(pooled: Json, pairings: Sequence[Json]) -> dict[str, str]:
    """The pooled verdict stands only if no pairing contradicts it."""
    counts = Counter(each["verdict"] for each in pairings)
    if set(counts) <= {pooled["verdict"], UNCLEAR}:
        return {key: pooled[key] for key in ("verdict", "reason")}
    if len(counts) == 1:
        return {key: pairings[0][key] for key in ("verdict", "reason")}
    listed = "; ".join(f"{words}: {count}" for words, count in counts.most_common())
    return {"verdict": "mixed", "reason": f"The pairings differ ({listed})."}
