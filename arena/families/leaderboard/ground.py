"""One game's payoffs on the ground that its players share: the same opponents, in the same seats, on as many deals."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.families.leaderboard.entries import RankingEntry, distinct_names
from arena.record.design import Lineup
from arena.record.measures import EXPECTED_PAYOFF
from arena.reporting.text import label
from arena.stats.estimates import ALPHA, Clusters, Estimate, Tally
from arena.stats.samples import Sample, unpaired_gap

Ground = tuple[str, ...]  # Who has each seat, with OWN for the seats of the player whose ground it is.
OWN, _RIVAL = "", "\0"
_MOST_LISTED = 4


@dataclass(frozen=True)
class Payoffs:
    """A player's payoffs in some matches."""

    sample: Sample
    worst: Tally  # With each void match as `SeatTallies.worst_case` fills it.
    matches: float  # Those that were finished.
    orders: int = 1  # How many label orders bear on them.

    @classmethod
    def pooled(cls, clusters: Clusters, parts: Sequence["Payoffs"]) -> "Payoffs":
        sample = Sample.pooled_as_planned(clusters, [part.sample for part in parts])
        worst = Tally.pooled(clusters, (part.worst for part in parts)) if sample.is_bracketed else sample.seen
        orders = max((part.orders for part in parts), default=1)
        return cls(sample, worst, sum(part.matches for part in parts), orders)

    def changed(self, change: Callable[[Tally], Tally]) -> "Payoffs":
        """The same with each of its tallies changed."""
        old = self.sample
        seen = lower = upper = worst = change(old.seen)
        if old.is_bracketed:
            lower, upper, worst = change(old.lower), change(old.upper), change(self.worst)
        matches = self.matches * seen.weights.sum() / (old.seen.weights.sum() or 1)
        return Payoffs(replace(old, seen=seen, lower=lower, upper=upper), worst, matches, self.orders)

    def weighted(self, weights: Array) -> "Payoffs":
        """The same with a weight for each cluster."""
        return self.changed(lambda tally: Tally.of_sums(tally.clusters, tally.sums * weights, tally.weights * weights))

    @property
    def support(self) -> Array:
        """Whether it has a match in each cluster."""
        return self.sample.lower.weights > 0

    @property
    def rated(self) -> Sample:
        """The sample, in which the worst case stands for the mean if every match was void."""
        return self.sample if self.sample.seen.weights.any() else replace(self.sample, seen=self.worst)

    @property
    def narrows(self) -> bool:
        """Whether its interval shrinks with the root of the number of matches."""
        return not (self.sample.is_bracketed or self.sample.unplayed)

    def estimate(self) -> Estimate:
        estimate = self.rated.estimate()
        assert estimate is not None
        return estimate

    def gap(self, other: "Payoffs", alpha: float = ALPHA) -> Estimate | None:
        """How much more it is than another: deal by deal, where the two have the same deals."""
        if np.array_equal(self.support, other.support):
            return (self.rated - other.rated).estimate(alpha)
        return unpaired_gap(self.rated, other.rated, alpha)


class Deals:
    """The deals of several entries, numbered so that those with the same luck have the same number."""

    def __init__(self, entries: Sequence[RankingEntry]) -> None:
        chain = max(entry.condition.chain for entry in entries)
        span = chain * math.ceil(max(entry.tallies.clusters.deals for entry in entries) / chain)
        lucks = sorted({entry.luck for entry in entries})
        self._span, self._starts = span, {luck: number * span for number, luck in enumerate(lucks)}
        self.clusters = Clusters(len(lucks) * span, chain)

    def cluster_of(self, entry: RankingEntry, deals: Array) -> Array:
        """The joint cluster of each of an entry's deals. Each of its own clusters stays whole."""
        size = entry.tallies.clusters.size
        return np.asarray((self._starts[entry.luck] + deals // size * size) // self.clusters.size)

    def joined(self, entry: RankingEntry, payoffs: Payoffs) -> Payoffs:
        """An entry's payoffs, in the joint clusters."""
        own, joint = entry.tallies.clusters, self.clusters
        if own == joint:
            return payoffs
        if joint.size > 1:  # Its clusters will no longer tell the label orders.
            payoffs = self.balanced(payoffs)
        if len(self._starts) > 1 and self._span % payoffs.sample.strata:  # Each seed begins the orders afresh.
            payoffs = replace(payoffs, sample=replace(payoffs.sample, strata=1))
        places = self.cluster_of(entry, np.arange(own.count) * own.size)
        moved = functools.partial(np.bincount, places, minlength=joint.count)
        return payoffs.changed(lambda tally: Tally.of_sums(joint, moved(tally.sums), moved(tally.weights)))

    def balanced(self, payoffs: Payoffs, has_several_entries: bool = False) -> Payoffs:
        """The same with each label order that they hold weighing alike, and with the share of those that they lack.

        Every seed has the orders in the same sequence, so more seeds only repeat an imbalance.
        """
        tally = payoffs.sample.lower
        if payoffs.orders == 1 or tally.clusters.size > 1 or not tally.weights.any():
            return payoffs
        orders = np.arange(tally.clusters.count) % self._span % payoffs.orders
        totals = np.bincount(orders, tally.weights, payoffs.orders)
        played = totals[totals > 0]
        weighted = payoffs.weighted(played.mean() / np.where(totals > 0, totals, np.inf)[orders])
        # Several entries may have played one order far less than the rest. Kish's factor counts the draws so lost.
        kish = float(played.mean() * (1 / played).mean()) if has_several_entries else 1.0
        sources = {source: kish * share for source, share in weighted.sample.sources.items()}
        sample = replace(weighted.sample, sources=sources, unplayed=1 - len(played) / payoffs.orders)
        return replace(weighted, sample=sample, matches=payoffs.matches)


class SharedGame:
    """One game, in all the entries that have it."""

    def __init__(self, title: str, names: Mapping[RankingEntry, Mapping[str, str]], deals: Deals) -> None:
        self.title, self.names, self.deals = title, names, deals
        self.entries = [*names]
        self.facts = self.entries[0].condition.game
        self.entered = {names[entry][name] for entry in names for name in entry.condition.players}
        self.notes: list[str] = []  # On what `payoffs` has left out.

    @functools.cached_property
    def grounds(self) -> dict[str, dict[Ground, Payoffs]]:
        """What each player who is compared earned on each of its grounds, if it has played."""
        parts: dict[str, dict[Ground, list[Payoffs]]] = defaultdict(lambda: defaultdict(list))
        for entry, names in self.names.items():
            for name in entry.condition.players:
                seats = defaultdict(list)
                for lineup, seat in entry.tallies.seats[name]:
                    seats[lineup].append(seat)
                for lineup in seats:
                    if (payoffs := _payoffs_in(entry, lineup, seats[lineup])).sample.size:
                        ground = tuple(OWN if player == name else names[player] for player in lineup.players)
                        parts[names[name]][ground].append(self.deals.joined(entry, payoffs))
        return {name: {ground: self._merged(part) for ground, part in parts[name].items()} for name in sorted(parts)}

    @functools.cached_property
    def payoffs(self) -> dict[str, Payoffs]:
        """Each player's payoffs on shared ground. Raises InputError if there is none."""
        grounds = self.grounds if self._is_one_field() else self._shared_grounds()
        if len(self.entries) > 1 and all(entry.condition.paired for entry in self.entries):
            grounds = self._on_shared_deals(grounds)
        return {name: Payoffs.pooled(self.deals.clusters, [*grounds[name].values()]) for name in grounds}

    def _merged(self, repeats: Sequence[Payoffs]) -> Payoffs:
        """One ground from several entries. A deal weighs the same however many of them played it."""
        if len(repeats) == 1:
            return self._balanced(repeats[0])
        pooled = Payoffs.pooled(self.deals.clusters, repeats)
        once = np.max([payoffs.sample.lower.weights for payoffs in repeats], axis=0)
        unplayed = np.average(
            [part.sample.unplayed for part in repeats], weights=[part.sample.size for part in repeats]
        )
        pooled = replace(pooled, sample=replace(pooled.sample, unplayed=float(unplayed)))
        return self._balanced(pooled.weighted(once / np.maximum(pooled.sample.lower.weights, 1e-300)))

    def _balanced(self, payoffs: Payoffs) -> Payoffs:
        return self.deals.balanced(payoffs, has_several_entries=len(self.entries) > 1)

    def _is_one_field(self) -> bool:
        """Whether the players were all treated alike: by their entries' own seating, or in a whole round robin."""
        conditions = {entry: entry.condition for entry in self.entries}
        if all(
            condition.paired and condition.seating != "fixed" and len(set(condition.players)) == len(self.entered)
            for condition in conditions.values()
        ):
            return True
        # Imported seats are whatever order a file names the players in.
        arranged = tuple if all(condition.paired for condition in conditions.values()) else sorted

        def tables(name: str, swap: Mapping[str, str]) -> set[Ground]:
            return {tuple(arranged([swap.get(seat, seat) for seat in ground])) for ground in self.grounds[name]}

        first = next(iter(self.grounds), "")
        return all(tables(name, {first: name}) == tables(first, {}) for name in self.grounds)

    def _shared_grounds(self) -> dict[str, dict[Ground, Payoffs]]:
        """The grounds that all have played on. If there is none, those who met all the others serve as opponents."""
        everywhere = set.intersection(
            *({names[name] for name in entry.condition.names} for entry, names in self.names.items())
        )
        for compared in (self.grounds.keys(), self.grounds.keys() - everywhere):
            grounds = {name: self.grounds[name] for name in sorted(compared)}
            if len(grounds) > 1 and (shared := set.intersection(*map(set, grounds.values()))):
                if any(played.keys() != shared for played in grounds.values()):
                    self.notes.append(
                        f"In {self.title} the players met different opponents or had different seats, so they are "
                        f"compared only on the matches that they have in common: {_met(shared)}."
                    )
                if unranked := sorted(self.grounds.keys() - compared):
                    self.notes.append(f"As the common opponent in {self.title}, {some_of(unranked)} has no rank.")
                return {name: {ground: grounds[name][ground] for ground in sorted(shared)} for name in grounds}
        fields = [f"{name} played {_met(played)}" for name, played in self.grounds.items()]
        raise InputError(
            f"in {self.title} the players never met the same opponents in the same seats, so their payoffs can't be "
            f"compared: {some_of(fields, '; ')}. Give them the same opponents=[...], with seating=rotate"
        )

    def _on_shared_deals(self, grounds: Mapping[str, Mapping[Ground, Payoffs]]) -> dict[str, dict[Ground, Payoffs]]:
        """Each kind of ground on the deals that all have played there; under different seeds, on equally many."""
        kinds = defaultdict(list)
        for name in grounds:
            for ground in grounds[name]:
                kinds[tuple(_RIVAL if seat in grounds else seat for seat in ground)].append((name, ground))
        kept: dict[str, dict[Ground, Payoffs]] = {name: dict(grounds[name]) for name in grounds}
        is_cut = False
        for cells in kinds.values():
            supports = np.array([grounds[name][ground].support for name, ground in cells])
            masks = supports & supports.all(axis=0)
            if not masks.any():
                masks = supports & (supports.cumsum(axis=1) <= supports.sum(axis=1).min())
            is_cut |= not np.array_equal(masks, supports)
            for (name, ground), mask in zip(cells, masks, strict=True):
                kept[name][ground] = self._balanced(grounds[name][ground].weighted(mask))
        if is_cut:
            self.notes.append(
                f"In {self.title} some played more deals than others, and those further ones don't count."
            )
        return kept


def shared_games(entries: Sequence[RankingEntry]) -> list[SharedGame]:
    """The entries gathered by game, with unlike players kept apart."""
    names, deals = distinct_names(entries), Deals(entries)
    by_key = defaultdict(list)
    for entry in entries:
        by_key[entry.game_key].append(entry)
    games, titles = [], list[str]()
    for group in by_key.values():
        first, *others = (entry.condition.label.items() for entry in group)
        varied = {key: value for key, value in first if all((key, value) in other for other in others)}
        varied = {key: value for key, value in varied.items() if key not in ("seed", "game")}
        title = label(varied if [*varied] == ["name"] else {"game": group[0].condition.game["title"], **varied})
        titles.append(title)
        if titles.count(title) > 1:
            title += f" #{titles.count(title)}"
        games.append(SharedGame(title, {entry: names[entry] for entry in group}, deals))
    return games


def games_of_all(games: Sequence[SharedGame], players: set[str], notes: list[str]) -> list[SharedGame]:
    """The games that all these players entered. That follows from the runs' designs, and never from their results."""
    if not (shared := [game for game in games if players <= game.entered]):
        fields = [f"{game.title} has {some_of(sorted(game.entered & players))}" for game in games]
        raise InputError(
            "no game was played by all under the same rules and anchors, so they can't be compared: "
            f"{some_of(fields, '; ')}. Let them play the same games, or rank each run by itself"
        )
    if len(shared) < len(games):
        notes.append(f"The ranking is over the games that all have played: {'; '.join(game.title for game in shared)}.")
    return shared


def _payoffs_in(entry: RankingEntry, lineup: Lineup, seats: Sequence[int]) -> Payoffs:
    tallies, places = entry.tallies, [(lineup, seat) for seat in seats]
    sample = tallies.sample(EXPECTED_PAYOFF, places)
    worst = tallies.worst_case(EXPECTED_PAYOFF, places).seen if sample.is_bracketed else sample.seen
    matches = 0 if entry.condition.is_exact else float(sample.seen.weights.sum()) / len(seats)
    orders = entry.condition.game["presentations"] if tallies.orders_played(lineup) else 1
    return Payoffs(sample, worst, matches, orders)


def _met(grounds: Iterable[Ground]) -> str:
    """Whom a player met, with its seat if it had only one."""
    grounds = [*grounds]
    met = sorted({seat for ground in grounds for seat in ground if seat != OWN})
    seats = {ground.index(OWN) for ground in grounds}
    whom = f"against {some_of(met)}" if met else "against itself"
    return f"in seat {min(seats) + 1} {whom}" if met and len(seats) == 1 else whom


def some_of(names: Sequence[str], joint: str = ", ") -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return joint.join(names[:_MOST_LISTED]) + more
