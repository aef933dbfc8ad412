"""Who beat whom: all that a rating by wins needs."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

FIRST, SECOND, TIE = range(3)

Side = tuple[tuple[str, str], ...]  # A player and its role for each seat. In a game for two, the role is empty.


class Pairing(NamedTuple):
    first: Side
    second: Side
    game: str = ""  # Each has a seat effect of its own.


@dataclass
class Contests:
    """How often each pairing had each outcome, by independent unit. Under the unit None, each contest is its own."""

    counts: Counter[tuple[Hashable, Pairing, int]] = field(default_factory=Counter)

    @classmethod
    def of_votes(cls, votes: Mapping[tuple[Hashable, str, str, int], float]) -> "Contests":
        """From the number of votes, by unit, first player, second player and outcome."""
        found = cls()
        for (unit, first, second, outcome), count in votes.items():
            if count and first != second:
                found.counts[unit, Pairing(((first, ""),), ((second, ""),)), outcome] += count  # type: ignore[assignment]
        return found

    @property
    def names(self) -> list[str]:
        return sorted({name for _, pairing, _ in self.counts for name, _ in (*pairing.first, *pairing.second)})

    def played(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for (_, pairing, _), count in self.counts.items():
            totals.update(dict.fromkeys(players(pairing.first + pairing.second), count))
        return totals


def players(side: Iterable[tuple[str, str]]) -> list[str]:
    return list(dict.fromkeys(name for name, _ in side))
