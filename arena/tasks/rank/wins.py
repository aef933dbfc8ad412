"""Who beat whom in the matches of runs, and who might have in those that are void."""

import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from arena.families.leaderboard.entries import RankingEntry
from arena.families.leaderboard.ground import SharedGame
from arena.formats.contests import FIRST, SECOND, TIE, Contests, Pairing, players
from arena.record.history import StoredMatch, decode
from arena.tasks.rank.label_orders import OrderQuota
from arena.tasks.rank.voids import Filling, Sides


class Void(NamedTuple):
    """A void match, or one under a label order that wasn't played, with the outcomes that it could have had."""

    unit: int
    worst: int  # For the first side.
    best: int
    blamed: int | None  # The worst for whoever made it void. None if it wasn't played.


@dataclass
class Wins:
    """Contests that were decided, and by pairing those that were not."""

    contests: Contests = field(default_factory=Contests)
    voids: dict[Pairing, list[Void]] = field(default_factory=lambda: defaultdict(list))
    is_certain: bool = True  # Whether playing them again could only give the same.
    knows_roles: bool = True

    @classmethod
    def pooled(cls, parts: Sequence["Wins"]) -> "Wins":
        return cls(
            Contests(sum((part.contests.counts for part in parts), Counter())),
            {pairing: voids for part in parts for pairing, voids in part.voids.items()},
            all(part.is_certain for part in parts),
            all(part.knows_roles for part in parts),
        )

    @property
    def has_void_matches(self) -> bool:
        return any(void.blamed is not None for voids in self.voids.values() for void in voids)

    @property
    def sides(self) -> list[Sides]:
        """Of each pairing that has voids."""
        return [Sides(players(pairing.first), players(pairing.second)) for pairing in self.voids]

    def filled(self, filling: Filling | None) -> Contests:
        """The contests with an outcome for each void. Without a filling, each goes against whoever made it void."""
        if not self.voids:
            return self.contests
        counts = self.contests.counts.copy()
        for number, (pairing, voids) in enumerate(self.voids.items()):
            for void in voids:
                outcome = void.blamed if filling is None else void.best if filling[number] else void.worst
                if outcome is not None:
                    counts[void.unit, pairing, outcome] += 1
        return replace(self.contests, counts=counts)

    def take(
        self, game: SharedGame, entry: RankingEntry, seated: Sequence[str], matches: Sequence[StoredMatch]
    ) -> None:
        """Add a lineup's matches, if they are between two sides."""
        units = game.deals.cluster_of(entry, np.array([match.deal for match in matches], int)).tolist()
        if entry.condition.game.get("study", {}).get("facts", {}).get("sides"):
            for unit, match in zip(units, matches, strict=True):
                self._take_teams(game.title, entry, seated, unit, match)
        elif pairing := _duel(game, seated):
            paid = np.array([match.payoffs is not None for match in matches], bool)
            payoffs = np.frombuffer(b"".join(match.payoffs or b"" for match in matches), "<f8").reshape(-1, 2)
            outcomes = map(_outcome, (payoffs[:, 0] - payoffs[:, 1]).round(9).tolist())
            self.contests.counts.update(zip(itertools.compress(units, paid), itertools.repeat(pairing), outcomes))
            for unit, match in itertools.compress(zip(units, matches, strict=True), ~paid):
                first, second = decode(match.history).get("outlook") or [entry.condition.game["bounds"]] * 2
                worst, best = _outcome(first[0] - second[1]), _outcome(first[1] - second[0])
                self._add_void(pairing, unit, match, [FIRST, SECOND], worst, best)

    def leave_open(self, game: SharedGame, seated: Sequence[str], quota: OrderQuota) -> None:
        """Add the matches of two players under the label orders that they didn't play. Each order is a unit."""
        if quota.unplayed and (pairing := _duel(game, seated)):
            one_for_each_order = [Void(-1 - order, SECOND, FIRST, None) for order in range(quota.unplayed)]
            self.voids[pairing] += one_for_each_order * quota.size

    def _take_teams(
        self, title: str, entry: RankingEntry, seated: Sequence[str], unit: int, match: StoredMatch
    ) -> None:
        """The hidden side comes first."""
        facts, has_sides = entry.condition.game["study"]["facts"], entry.condition.seating == "sides"
        if roles := decode(match.history).get("study", {}).get("roles"):
            seat_sides = [FIRST if role in facts["hidden"] else SECOND for role in roles]
        elif len(set(seated)) == 1:
            return
        elif has_sides:
            seat_sides = [FIRST if name == seated[0] else SECOND for name in seated]
        else:  # A match that was given up has no roles. Whoever did so then stands alone against the table.
            culprit = next(itertools.compress(seated, json.loads(match.faults or "[]")), seated[0])
            seat_sides, self.knows_roles = [FIRST if name == culprit else SECOND for name in seated], False
        teams: list[list[tuple[str, str]]] = [[], []]
        for seat, side in enumerate(seat_sides):
            teams[side].append((seated[seat], facts["sides"][side] if has_sides else roles[seat] if roles else ""))
        pairing = Pairing(tuple(sorted(teams[FIRST])), tuple(sorted(teams[SECOND])), title)
        if match.payoffs is None:
            self._add_void(pairing, unit, match, seat_sides, SECOND, FIRST)
        else:
            won = np.frombuffer(match.payoffs, "<f8")[seat_sides.index(FIRST)]
            self.contests.counts[unit, pairing, FIRST if won else SECOND] += 1

    def _add_void(
        self, pairing: Pairing, unit: int, match: StoredMatch, seat_sides: Sequence[int], worst: int, best: int
    ) -> None:
        culprits = set(itertools.compress(seat_sides, json.loads(match.faults or "[]")))
        blamed = worst if culprits == {FIRST} or worst == best else best if culprits == {SECOND} else TIE
        self.voids[pairing].append(Void(unit, worst, best, blamed))


def _duel(game: SharedGame, seated: Sequence[str]) -> Pairing | None:
    """The pairing at a table of two different players, and None at any other."""
    if len(set(seated)) == len(seated) == 2:
        return Pairing(((seated[0], ""),), ((seated[1], ""),), game.title)
    return None


def _outcome(lead: float) -> int:
    return FIRST if lead > 0 else SECOND if lead < 0 else TIE
