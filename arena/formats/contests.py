"""Who beat whom: all that a rating by wins needs."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.common.errors import InputError
from arena.formats.ballots import Ballot

FIRST, SECOND, TIE = range(3)
MAX_PLAYERS = 500
MAX_PAIRS = 5_000_000

Side = tuple[tuple[str, str], ...]  # A player and its role for each seat. In a game for two, the role is empty.


class Pairing(NamedTuple):
    """Two sides that met, and the game that they played."""

    first: Side
    second: Side
    game: str = ""  # Each has a seat effect of its own.


@dataclass
class Contests:
    """How often each pairing had each outcome, by independent unit. Under the unit None, each contest is its own."""

    counts: Counter[tuple[Hashable, Pairing, int]] = field(default_factory=Counter)
    copies: dict[Hashable, float] = field(default_factory=dict)  # How many equal units one stands for, if not 1.
    groups: dict[Hashable, str] = field(default_factory=dict)
    ballots: list[Ballot] = field(default_factory=list)  # If the contests come from those.
    options: dict[str, set[str]] = field(default_factory=dict)  # By issue, all that those ballots could have ranked.

    @classmethod
    def of_votes(cls, votes: Mapping[tuple[Hashable, str, str, int], float]) -> "Contests":
        """The contests from the number of votes, by unit, first player, second player and outcome."""
        side = functools.cache(lambda name: ((name, ""),))
        pairing = functools.cache(lambda first, second: Pairing(side(first), side(second)))
        counts = {
            (unit, pairing(first, second), outcome): count
            for (unit, first, second, outcome), count in votes.items()
            if count and first != second
        }
        return cls(Counter(counts))

    @classmethod
    def of_ballots(cls, ballots: Sequence[Ballot], unranked_last: bool, declared: Iterable[str] = ()) -> "Contests":
        """The contests in ballots, with each voter as a unit. Those left out come last, or else are not compared.

        `declared` are names that stood for election, whether or not anybody ranked them.
        """
        options, cast = options_by_issue(ballots), Counter(ballot.voter for ballot in ballots)
        options[""].update(declared)
        alike: dict[tuple[Hashable, Ballot], float] = defaultdict(float)
        if (most := max(map(len, options.values()), default=0)) > MAX_PLAYERS:
            raise InputError(f"the ballots rank {most:,} names, and the limit is {MAX_PLAYERS}")
        pairs = 0
        for ballot in ballots:
            voter: Hashable = ballot.voter if ballot.voter and cast[ballot.voter] > 1 else None
            order = completed(ballot, options[ballot.issue]).order if unranked_last else ballot.order
            if (key := (voter, Ballot(0, order, 1, "", ballot.group, ballot.issue))) not in alike:
                pairs += sum(map(len, order)) ** 2 // 2
            if pairs > MAX_PAIRS:
                raise InputError(f"by line {ballot.line}, the different ballots pass the limit of {MAX_PAIRS:,} pairs")
            alike[key] += ballot.copies
        votes: dict[tuple[Hashable, str, str, int], float] = defaultdict(float)
        copies, groups = {}, {}
        for (voter, ballot), count in alike.items():
            unit: Hashable = voter or frozenset([ballot])  # Unlike a tuple, it remembers its hash.
            copies[unit], groups[unit] = 1 if voter else count, ballot.group
            places = sorted((name, place) for place, tier in enumerate(ballot.order) for name in tier)
            for (first, first_place), (second, second_place) in itertools.combinations(places, 2):
                outcome = TIE if first_place == second_place else int(first_place > second_place)
                votes[unit, first, second, outcome] += count
        several = {unit: count for unit, count in copies.items() if count != 1}
        return cls(cls.of_votes(votes).counts, several, groups if any(groups.values()) else {}, [*ballots], options)

    def add(self, other: "Contests") -> None:
        self.counts.update(other.counts)
        for unit in {unit for unit, _, _ in other.counts if isinstance(unit, frozenset) or unit in other.copies}:
            self.copies[unit] = self.copies.get(unit, 0) + other.copies.get(unit, 1)
        self.groups |= other.groups
        self.ballots += other.ballots
        self.options |= {issue: names | self.options.get(issue, set()) for issue, names in other.options.items()}

    @property
    def pairings(self) -> set[Pairing]:
        return {pairing for _, pairing, _ in self.counts}

    @property
    def names(self) -> list[str]:
        return sorted({name for _, pairing, _ in self.counts for name, _ in pairing.first + pairing.second})

    def played(self) -> Counter[str]:
        """How many contests each player had, or on how many ballots it was ranked."""
        totals: Counter[str] = Counter()
        for ballot in self.ballots:
            totals.update(dict.fromkeys(itertools.chain(*ballot.order), ballot.copies))
        if not self.ballots:
            for (_, pairing, _), count in self.counts.items():
                for name in dict(pairing.first + pairing.second):
                    totals[name] += count
        return totals


def options_by_issue(ballots: Iterable[Ballot]) -> dict[str, set[str]]:
    options: dict[str, set[str]] = defaultdict(set)
    for ballot in ballots:
        options[ballot.issue].update(*ballot.order)
    return options


def completed(ballot: Ballot, options: Iterable[str]) -> Ballot:
    """A ballot with the options that it leaves out tied for last."""
    rest = tuple(sorted(set(options).difference(*ballot.order)))
    return ballot._replace(order=(*ballot.order, rest)) if rest else ballot


def players(side: Iterable[tuple[str, str]]) -> list[str]:
    return [*dict(side)]
