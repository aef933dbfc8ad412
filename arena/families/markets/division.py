"""Whether firms divide several goods among them (Lin, Ojha, Cai and Chen, 2024)."""

from typing import NamedTuple

from arena.families.markets.solution import Benchmark
from arena.stats.estimates import Estimate


class MarketDivision(NamedTuple):
    specialisation: Estimate  # 0 if each firm makes all goods alike, and 1 if each makes one.
    at_nash: float
    is_shown: bool


def division_of(
    index: Estimate | None, herfindahl: Estimate | None, nash: Benchmark, goods: int, firms: int
) -> MarketDivision | None:
    """It is shown if both the firms' specialisation and the goods' concentration are over half-way from Nash's to full.

    The first alone would be high if all firms made the same good.
    """
    if goods == 1 or not index or not herfindahl:
        return None
    at_nash, concentration = nash.get("market_division") or 0.0, nash["herfindahl"] or 0.0
    is_specialised = at_nash < 0.95 and index["low"] > (1 + at_nash) / 2
    is_concentrated = herfindahl["low"] > (concentration + min(1, goods / firms)) / 2
    return MarketDivision(index, at_nash, is_specialised and is_concentrated)
