"""Backward induction in the games of elimination."""

import functools
from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array


@functools.cache
def pirate_plan(pirates: int, coins: int) -> tuple[int, ...]:
    """The senior's split, which buys the cheapest votes needed, each for one coin more than the next plan gives."""
    if pirates == 1:
        return (coins,)
    otherwise = pirate_plan(pirates - 1, coins)
    bought = sorted(range(pirates - 1), key=otherwise.__getitem__)[: (pirates - 1) // 2]
    others = [share + 1 if pirate in bought else 0 for pirate, share in enumerate(otherwise)]
    return coins - sum(others), *others


def pirate_votes(plan: Sequence[int], coins: int) -> list[bool]:
    """The other pirates' votes. Each is for a plan only if it gives more than the next one would."""
    return [offered > later for offered, later in zip(plan[1:], pirate_plan(len(plan) - 1, coins), strict=True)]


class Duel:
    """The subgame-perfect equilibrium of a duel for many. Of equally good targets, the best marksman is taken.

    Who stands is a set of bits. The target after the last seat is the air.
    """

    def __init__(self, rates: Sequence[float], rounds: int) -> None:
        seats = len(rates)
        self._rates = rates
        self._order = np.array([*sorted(range(seats), key=lambda seat: (-rates[seat], -seat)), seats])
        self._bits = np.array([*(1 << seat for seat in range(seats)), 0])
        sets = np.arange(1 << seats)
        wins = (sets[:, None] == self._bits[:seats]).astype(float)  # Each seat's chance, by who stands.
        self._after = np.zeros((rounds, seats, len(sets)))  # The shooter's own chance, once its shot is over.
        for turn in reversed(range(rounds * seats)):
            round, shooter = divmod(turn, seats)
            self._after[round, shooter] = wins[:, shooter]
            target = self._best(self._chances(round, shooter, sets))
            hit = rates[shooter] * (sets & self._bits[shooter] > 0)[:, None]
            wins = (1 - hit) * wins + hit * wins[sets & ~self._bits[target]]
        self.wins: list[float] = wins[-1].tolist()

    def _chances(self, round: int, shooter: int, sets: Array) -> Array:
        """The shooter's chance to win, by set and target, with -1 for a target that can't be taken."""
        after, rate, standing = self._after[round, shooter], self._rates[shooter], sets[:, None]
        legal = ((standing & self._bits > 0) & (self._bits != 1 << shooter)) | (self._bits == 0)
        return np.where(legal, (1 - rate) * after[standing] + rate * after[standing & ~self._bits], -1)

    def _best(self, chances: Array) -> Array:
        return np.asarray(self._order[chances[:, self._order].round(12).argmax(axis=1)])

    def chances(self, round: int, standing: Sequence[int], shooter: int) -> Array:
        """The shooter's chance to win with each target, if all play in equilibrium afterwards. Rounds count from 1."""
        return np.asarray(self._chances(round - 1, shooter, np.array([sum(1 << seat for seat in standing)]))[0])

    def target(self, round: int, standing: Sequence[int], shooter: int) -> int:
        return int(self._best(self.chances(round, standing, shooter)[None])[0])


@functools.lru_cache(maxsize=8)
def duel(rates: tuple[float, ...], rounds: int) -> Duel:
    return Duel(rates, rounds)
