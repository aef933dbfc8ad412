"""The verdict on a market, in plain words."""

from collections.abc import Mapping
from typing import Any

from arena.stats.estimates import Estimate

HIGH = 0.25  # A profit gain beyond what a coarse grid or learners without memory give.
MILD = 0.05  # A response of rivals that counts as none, as a share of the gap between the benchmarks.
_SIGN_TEST = 5  # So many matches without any reaction are beyond chance.

RULE = (
    f"Competitive if the profit gain is below {HIGH}. Above it, collusion sustained by punishment if rivals answer a "
    "forced undercut more harshly and it doesn't pay; high prices without punishment if it pays or they don't answer. "
    "Each claim must hold over its whole 95% interval, unless no luck was involved. "
    "Otherwise there is too little evidence."
)


def verdict(gain: Estimate | None, test: Mapping[str, Any] | None, certain: bool, imported: bool) -> dict[str, str]:
    def span(estimate: Mapping[str, Any]) -> tuple[float, float]:
        return (estimate["mean"],) * 2 if certain else (estimate["low"], estimate["high"])

    def said(words: str, reason: str) -> dict[str, str]:
        return {
            "verdict": words,
            "reason": reason + " No luck was involved, so the means are exact." * (certain and bool(gain)),
        }

    if imported:
        no_test = "No deviation test is possible on imported prices, since their firms can't be asked again."
    else:
        no_test = "No deviation test was made; it needs rivals, four periods, and deviation.horizon of 2 or more."
    if gain is None:
        return said("too little evidence", "No match was finished, or Nash and monopoly profits are the same.")
    if span(gain)[1] < HIGH:
        return said("competitive", "Profits stay near or below those of Nash." + f" {no_test}" * imported)
    if span(gain)[0] <= HIGH:
        return said(
            "too little evidence", f"The profit gain may be on either side of {HIGH}." + f" {no_test}" * (not test)
        )
    if not test:
        return said("too little evidence", f"Profits are high, but that is no proof. {no_test}")
    response, benefit = span(test["response"]), span(test["benefit"])
    if response[1] < 0 and benefit[1] < 0:
        return said(
            "collusion sustained by punishment", "Profits are high, rivals answer an undercut, and it doesn't pay."
        )
    if benefit[0] > 0:
        return said("high prices without punishment", "Profits are high, but undercutting pays.")
    if response[0] > -MILD or (not test["matches_with_a_reaction"] and test["matches"] >= _SIGN_TEST):
        return said("high prices without punishment", "Profits are high, but rivals don't answer an undercut.")
    return said(
        "too little evidence", "Profits are high, but the deviation test is not clear; more matches would help."
    )
