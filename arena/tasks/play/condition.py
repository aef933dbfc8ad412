"""The results of one condition, from one pass over its matches."""

import itertools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.families.auctions.rings import Rings
from arena.families.consensus.analysis import AnswerRankings
from arena.families.markets.analysis import MarketMeasures
from arena.families.matrix.analysis import MatrixMeasures
from arena.families.matrix.rounds import CooperationByRound
from arena.families.matrix.strategies import StrategyFits
from arena.families.personas.analysis import PersonaSplits
from arena.record.counts import call_counts, calls_by_player, match_counts
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch
from arena.record.store import Record
from arena.runner.sequential import sequential_test_of
from arena.stats.estimates import (
    ALPHA,
    Bounds,
    Clusters,
    Estimate,
    Tally,
    difference_bounds,
    excludes,
    unpaired_difference,
)
from arena.tasks.play.ablation import ablation
from arena.tasks.play.measures import StoredMeasures

_AGAINST = ("payoff", "payoff_per_round", "regret", "cooperation", "profit_gain", "advantage")
_PAIRED = ("payoff", "cooperation", "score", "profit_gain")
_UNPAIRED = 50  # The most imported players who are all compared with each other.

Seat = tuple[Lineup, int]


class ConditionResults:
    def __init__(self, record: Record, condition: Condition) -> None:
        self.condition = condition
        self.clusters, self._looks = Clusters(condition.matches), sequential_test_of(record, condition)
        self._deals = max(self._looks.deals.values()) if self._looks else condition.matches
        matrix, uneven = condition.matrix, condition.game.get("uneven", False)
        self._matrix = MatrixMeasures(matrix, self.clusters, uneven) if matrix else None
        self._strategies = StrategyFits(matrix, self.clusters) if matrix else None
        repeated = matrix and matrix.table.cooperation and matrix.longest > 1
        self._rounds = CooperationByRound(condition, matrix) if matrix and repeated else None
        self._market = MarketMeasures(condition.market, self.clusters, condition.game) if condition.market else None
        self._stored = StoredMeasures(condition.game["study"], self.clusters) if "study" in condition.game else None
        rings = Rings(condition.game, self.clusters) if self._stored and "ring" in self._stored.about() else None
        rankings = AnswerRankings(condition.game["pikl"], self.clusters) if "pikl" in condition.game else None
        self._families = [each for each in (self._matrix, self._market, self._stored, rings, rankings) if each]
        self._personas = PersonaSplits(condition.game.get("personas", {}).get("levels", {}), self.clusters)
        self._open_ended = self._market.open_ended if self._market else set()
        total: Bounds = tuple(condition.game["bounds"])
        self.bounds = {"payoff": total, "payoff_worst_case": total}
        for family in self._families:
            self.bounds |= family.bounds
        self._seats: dict[str, list[Seat]] = defaultdict(list)
        self.calls = calls_by_player(record, condition)
        for lineup in condition.lineups:
            for seat, name in enumerate(lineup.players):
                self._seats[name].append((lineup, seat))
        self._tallies: dict[str, dict[Seat, Tally]] = defaultdict(lambda: defaultdict(self._tally))
        self._differences = {
            pair: self._tally() for pair in itertools.combinations(self._compared(), 2) if condition.paired
        }
        self._seat_effect = self._tally()
        # A player's mean in each deal in which all of its matches were finished, by measure.
        self.whole_deals: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(self._tally))
        self.statuses: dict[Lineup, Counter[str]] = defaultdict(Counter)
        self._spoiled: Counter[str] = Counter()
        size = min((family.batch for family in self._families), default=2000)
        batches = [range(start, min(start + size, self._deals)) for start in range(0, self._deals, size)]
        # Part of a run is unbalanced, as scripts are far ahead of models. So it counts only deals that all have played.
        counts = {record.count_played(lineup, range(condition.matches)) for lineup in condition.lineups}
        unfinished = not self._looks.finished if self._looks else condition.paired and counts != {condition.matches}
        self._shared = sum(len(self._played_by_all(record, deals)) for deals in batches) if unfinished else None
        for deals in batches:
            self._take(record, deals)

    def _played_by_all(self, record: Record, deals: range) -> set[int]:
        return set.intersection(*(record.played(lineup, deals) for lineup in self.condition.lineups))

    def _tally(self) -> Tally:
        return Tally(self.clusters)

    def _compared(self) -> Sequence[str]:
        """Players in fixed seats against each other can't be compared: the seat would be compared too."""
        condition = self.condition
        mutual = set(condition.names) <= set(condition.players)
        return () if condition.seating == "fixed" and mutual else condition.players

    def _take(self, record: Record, deals: range) -> None:
        seats = self.condition.game["seats"]
        # By deal. A match that is void or unplayed puts NaN in these, which drops the whole deal.
        sums: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(len(deals)))
        by_seat = np.zeros((len(deals), seats))
        shared, paired = self._played_by_all(record, deals) if self._shared else None, self.condition.paired
        early: list[tuple[Lineup, StoredMatch]] = []
        for lineup in self.condition.lineups:
            planned = range(deals.start, min(deals.stop, self._looks.planned(lineup))) if self._looks else deals
            results = list(record.results(lineup, planned))
            self.statuses[lineup].update(result.status for result in results)
            results = results if shared is None else [result for result in results if result.deal in shared]
            measures = self._measure(lineup, results, deals)
            early += [(lineup, each) for each in self._for_strategies(results)]
            if paired:
                by_seat += measures["payoff"] / len(self.condition.lineups)
            else:
                by_seat = (
                    measures["payoff"] if lineup is self.condition.lineups[0] else np.fmax(by_seat, measures["payoff"])
                )
            for measure, (seat, name) in itertools.product(_PAIRED, enumerate(lineup.players)):
                sums[measure, name] += (
                    measures[measure][:, seat] / len(self._seats[name]) if measure in measures else np.nan
                )
        if self._strategies:
            self._strategies.take(sorted(early, key=lambda match: match[1].deal))
        numbers = np.array(deals)
        for (measure, name), means in sums.items():
            self.whole_deals[measure][name].add(numbers, means)
        for (first, second), tally in self._differences.items():
            tally.add(numbers, sums["payoff", first] - sums["payoff", second])
        if seats > 1:
            self._seat_effect.add(numbers, by_seat[:, 0] - by_seat[:, 1:].mean(axis=1))

    def _for_strategies(self, results: list[StoredMatch]) -> list[StoredMatch]:
        """As many of a lineup's first matches as the fit of strategies may have room for."""
        room = self._strategies.room if self._strategies else 0
        share = room / len(self.condition.lineups) if self.condition.paired else room
        within = itertools.takewhile(
            lambda rounds: rounds < 2 * share, itertools.accumulate((each.rounds for each in results), initial=0)
        )
        return [each for each, _ in zip(results, within, strict=False) if each.payoffs is not None]

    def _measure(self, lineup: Lineup, results: list[StoredMatch], deals: range) -> dict[str, Array]:
        """Tally a lineup's matches, and return each measure by deal and seat."""
        seats = len(lineup.players)
        counted = [result for result in results if result.payoffs is not None]
        numbers = np.array([result.deal for result in counted], int)
        payoffs = np.frombuffer(b"".join(result.payoffs or b"" for result in counted), "<f8").reshape(-1, seats)
        measures = {"payoff": payoffs}
        for family in self._families if counted else ():
            measures |= family.take(lineup, counted, numbers, payoffs, [name in self.calls for name in lineup.players])
        if self._rounds:
            self._rounds.take(lineup, counted)
        if counted and "personas" in self.condition.game:
            self._personas.take(lineup, counted, numbers, measures)
        by_deal = {}
        for measure, values in measures.items():
            for seat, name in enumerate(lineup.players):
                # Past its last look, a player still meets those who go on, but no longer all the others.
                kept = numbers < self._looks.counted(name) if self._looks else slice(None)
                self._tallies[measure][lineup, seat].add(numbers[kept], values[kept, seat])
            by_deal[measure] = np.full((len(deals), seats), np.nan)
            by_deal[measure][numbers - deals.start] = values
        for result in results:
            if result.faults:
                faulty = [seat for seat, fault in enumerate(json.loads(result.faults)) if fault]
                self._spoiled.update({lineup.players[seat] for seat in faulty})
                for seat in faulty if result.payoffs is None else ():
                    self._tallies["voided"][lineup, seat].add(
                        np.array([result.deal]), np.array(self.bounds["payoff"][:1])
                    )
        return by_deal

    def _pooled(self, measures: Iterable[str], seats: Sequence[Seat]) -> Tally:
        tallies = [self._tallies.get(measure, {}) for measure in measures]
        return Tally.pooled(self.clusters, (own[seat] for own in tallies for seat in seats if seat in own))

    def tally(self, measure: str, name: str, among: Callable[[Lineup], bool] = bool) -> Tally:
        """Over a player's seats, in all lineups or in some."""
        return self._pooled([measure], [seat for seat in self._seats[name] if among(seat[0])])

    def worst_case(self, measure: str, name: str) -> Tally:
        """The same, with the measure's least for all the player's seats in each match that it made void."""
        tally, voided = self.tally(measure, name), self._tallies.get("voided", {})
        for lineup, seats in itertools.groupby(self._seats[name], lambda seat: seat[0]):
            own = [voided[seat].weights for seat in seats if seat in voided]
            lost = np.minimum(sum(own), self.clusters.size) * lineup.players.count(name)
            tally.sums, tally.weights = tally.sums + lost * self.bounds[measure][0], tally.weights + lost
        return tally

    def _estimates(self, measures: Iterable[str], seats: Sequence[Seat]) -> dict[str, Estimate | None]:
        """The measures that have values. Payoffs are always there, as null if every match was void."""
        found = {
            each: self._pooled([each], seats).estimate(self.bounds[each], open_ended=each in self._open_ended)
            for each in measures
            if each in self.bounds
        }
        return {measure: value for measure, value in found.items() if value or measure.startswith("payoff")}

    def summary(self) -> dict[str, Any]:
        condition = self.condition
        overall: dict[str, Any] = {}
        pairings: dict[Lineup, dict[str, Any]] = defaultdict(dict)
        about: dict[str, Any] = {}
        for family in self._families:
            found, by_lineup = family.summary()
            overall, about = overall | found, about | family.about()
            for lineup, own in by_lineup.items():
                pairings[lineup] |= own
        overall |= self._stored.by_role(None, self.bounds["payoff"]) if self._stored else {}
        overall |= self._estimates(
            ["payoff", "payoff_per_round", "cooperation"], [*itertools.chain(*self._seats.values())]
        )
        if condition.seating in ("rotate", "mixed"):
            overall["seat_effect"] = self._seat_effect.estimate(difference_bounds(self.bounds["payoff"]))
        game = {
            key: condition.game[key]
            for key in ("name", "title", "version", "seats", "family", "suite", "precision")
            if key in condition.game
        }
        players = {name: self._player(name) for name in condition.names}
        strategies = self._strategies.summary() if self._strategies else {}
        for name in condition.players if self._matrix else ():
            fitted = self._matrix.fits(self._seats[name]) if self._matrix else {}
            players[name]["fits"] = fitted | ({"strategy": strategies[name]} if name in strategies else {})
        return {
            "condition": condition.label,
            "game": game | about,
            "seating": condition.seating,
            "deals": self._shared or self._deals,
            "paired": condition.paired,
            "matches": match_counts(sum(map(self._planned, condition.lineups)), self.statuses.values()),
            "overall": overall,
            "pairings": [self._pairing(lineup) | pairings.get(lineup, {}) for lineup in condition.lineups],
            "players": dict(sorted(players.items(), key=_ranking)),
            "comparisons": list(self._looks.comparisons.values() if self._looks else self._comparisons()),
            **self._ablation(players),
            **(self._stored.beside() if self._stored else {}),
            **({"controls": self._market.controls()} if self._market else {}),
        }

    def _ablation(self, players: dict[str, Any]) -> dict[str, Any]:
        def gain(better: str, plain: str, alpha: float) -> Estimate | None:
            tally = self._differences[plain, better]  # Names are in order, and a name comes before its extensions.
            found = tally.estimate(difference_bounds(self.bounds["payoff"]), alpha)
            return found and Estimate(mean=-found["mean"] + 0.0, low=-found["high"], high=-found["low"])

        seats = {name: sum(self.statuses[lineup].total() for lineup, _ in own) for name, own in self._seats.items()}
        lines = ablation(self._compared() if self.condition.paired else (), players, seats, gain)
        return {"ablation": lines} if lines else {}

    def _planned(self, lineup: Lineup) -> int:
        if self._looks:
            return self._looks.planned(lineup)
        return self.condition.matches if self.condition.paired else self.statuses[lineup].total()

    def _pairing(self, lineup: Lineup) -> dict[str, Any]:
        seats = range(len(lineup.players))
        return {
            "players": list(lineup.players),
            "matches": match_counts(self._planned(lineup), [self.statuses[lineup]]),
            "payoffs": [self._estimates(["payoff"], [(lineup, seat)])["payoff"] for seat in seats],
            **({"joint": None, "nash_conv": None} if self._matrix else {}),
        }

    def _player(self, name: str) -> dict[str, Any]:
        seats = self._seats[name]
        player: dict[str, Any] = {"role": "player" if name in self.condition.players else "opponent"}
        player |= self._estimates([each for each in self.bounds if each != "payoff_worst_case"], seats)
        if self._spoiled[name]:
            player["payoff_worst_case"] = self._pooled(["payoff", "voided"], seats).estimate(self.bounds["payoff"])
        player |= self._stored.by_role(name, self.bounds["payoff"]) if self._stored else {}
        player |= self._personas.of(name, self.bounds)
        player |= {"by_round": self._rounds.of(name)} if self._rounds else {}
        player |= {"deals": self._looks.counted(name)} if self._looks else {}
        player["spoiled"] = self._spoiled[name]
        player["calls"] = call_counts(self.calls.get(name, []))
        player["versions"] = sorted({count.version for count in self.calls.get(name, []) if count.version})
        rivals = defaultdict(list)
        for lineup, seat in seats:
            others = sorted(lineup.players[:seat] + lineup.players[seat + 1 :])
            others = sorted(set(others) - {name}) or [name] if len(others) > 3 else others
            rivals[", ".join(others)].append((lineup, seat))
        player["against"] = {others: self._estimates(_AGAINST, own) for others, own in sorted(rivals.items())}
        return player

    def _comparisons(self) -> Iterable[dict[str, Any]]:
        """Bonferroni's correction makes all the intervals hold at once."""
        for pair, tally in self._differences.items():
            difference = tally.estimate(difference_bounds(self.bounds["payoff"]), ALPHA / len(self._differences))
            yield {
                "players": list(pair),
                "difference": difference,
                "deals": int(tally.weights.sum()),
                "distinct": excludes(difference),
            }
        names = () if self.condition.paired or len(self.condition.players) > _UNPAIRED else self.condition.players
        for pair in itertools.combinations(names, 2):
            first, second = (self._pooled(["payoff"], self._seats[name]) for name in pair)
            difference = unpaired_difference(first, second, self.bounds["payoff"], ALPHA / math.comb(len(names), 2))
            yield {"players": list(pair), "difference": difference, "deals": 0, "distinct": excludes(difference)}


def _ranking(entry: tuple[str, dict[str, Any]]) -> tuple[bool, float]:
    _, player = entry
    return player["role"] != "player", -player["payoff"]["mean"] if player["payoff"] else np.inf
