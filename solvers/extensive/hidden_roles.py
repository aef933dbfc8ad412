"""The chances of each side in Werewolf and Avalon when nobody knows anything."""

import functools
import math
from collections.abc import Sequence
from fractions import Fraction


@functools.cache
def village_wins(alive: int, wolves: int, night: bool, parity: bool = True, doctor: bool = False) -> Fraction:
    """The village's chance if a random player leaves each day, and a random villager each night (Migdal, 2010).

    The wolves win on reaching `parity`, or else a majority. A `doctor` shields a random living player.
    """
    if not wolves or 2 * wolves >= alive + (not parity):
        return Fraction(not wolves)

    def then(dead: int, wolf: int = 0, healer: int = 0) -> Fraction:
        return village_wins(alive - dead, wolves - wolf, not night, parity, doctor and not healer)

    others = alive - wolves
    villager_dies = Fraction(doctor, others) * then(1, healer=1) + Fraction(others - doctor, others) * then(1)
    if night:
        return villager_dies + Fraction(doctor, alive) * (then(0) - villager_dies)
    return (wolves * then(1, wolf=1) + others * villager_dies) / alive


def good_wins(seats: int, evil: int, quests: Sequence[tuple[int, int]], approve: float, fail: float) -> float:
    """The chance of three successes with random teams. Seats approve, and evil members fail, by these odds."""
    goes = 1 - _at_most(seats // 2, seats, approve) ** 5
    succeeds = [
        math.fsum(
            math.comb(evil, on) * math.comb(seats - evil, size - on) * _at_most(needed - 1, on, fail)
            for on in range(size + 1)
        )
        / math.comb(seats, size)
        for size, needed in quests
    ]

    def chance(won: int, lost: int) -> float:
        if 3 in (won, lost):
            return float(won == 3)
        share = succeeds[won + lost]
        return float(goes * (share * chance(won + 1, lost) + (1 - share) * chance(won, lost + 1)))

    return chance(0, 0)


def _at_most(count: int, trials: int, chance: float) -> float:
    """The binomial probability of no more than `count` hits."""
    counts = range(min(count, trials) + 1)
    return sum(math.comb(trials, hits) * chance**hits * (1 - chance) ** (trials - hits) for hits in counts)
