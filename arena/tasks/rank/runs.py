"""What runs say of their players: payoffs by game, who beat whom, and what it cost."""

import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.formats.contests import FIRST, SECOND, TIE, Contests, Pairing
from arena.record.calls import CallCount
from arena.record.counts import call_counts, calls_by_player
from arena.record.design import Condition, Lineup, identity_key
from arena.record.folder import RunFolder
from arena.record.history import StoredMatch, decode
from arena.record.store import Record
from arena.reporting.text import label
from arena.runner.sequential import SequentialTest, sequential_test_of
from arena.stats.estimates import Bounds, Clusters, Tally
from arena.tasks.rank.head_to_head import HeadToHead
from arena.tasks.rank.results import PlayerCost

_BATCH = 20_000  # How many matches are read at a time.
_Batches = list[tuple[Array, Array]]  # Each has the units of some matches, and their payoffs by seat.


@dataclass
class GamePayoffs:
    """The results of one game, under one condition, in all the runs that have it."""

    title: str
    seats: int
    bounds: Bounds
    has_winners: bool
    anchors: Sequence[str]  # Empty if the run names none.
    deals_per_unit: int
    players: set[str] = field(default_factory=set)  # Those who are compared.
    payoffs: dict[tuple[str, ...], _Batches] = field(default_factory=dict)  # By who was seated.
    contests: Contests = field(default_factory=Contests)
    calls: dict[str, list[CallCount]] = field(default_factory=lambda: defaultdict(list))
    played: Counter[str] = field(default_factory=Counter)
    sequential_tests: list[SequentialTest | None] = field(default_factory=list)  # For each run, if it had precision.

    def tally(self, name: str, clusters: Clusters) -> Tally:
        """A player's payoffs. Each seat that it played weighs the same, however many runs played that deal."""
        tallies = []
        for seated, batches in self.payoffs.items():
            for seat in (seat for seat, player in enumerate(seated) if player == name):
                tally = Tally(clusters)
                for units, payoffs in batches:
                    tally.add(units, payoffs[:, seat])
                repeats = np.maximum(1, tally.weights / self.deals_per_unit)
                tally.sums, tally.weights = tally.sums / repeats, tally.weights / repeats
                tallies.append(tally)
        return Tally.pooled(clusters, tallies)

    def seats_of(self, name: str) -> frozenset[int]:
        return frozenset(seat for seated in self.payoffs for seat, player in enumerate(seated) if player == name)

    def opponents_of(self, name: str) -> frozenset[str]:
        """Those whom a player met. It is one of them if it ever had every seat."""
        tables = [set(seated) for seated in self.payoffs if name in seated]
        return frozenset(player for table in tables for player in table if player != name or len(table) == 1)

    def head_to_head(self, names: Sequence[str]) -> HeadToHead | None:
        """What these players earned against each other, or None unless the game is for two and all of them met."""
        if self.seats != 2 or any(len(seated) != 2 for seated in self.payoffs):
            return None
        index = {name: place for place, name in enumerate(names)}
        entries = [np.zeros((4, 0))]
        for seated in (seated for seated in self.payoffs if set(seated) <= index.keys()):
            for (units, payoffs), seat in itertools.product(self.payoffs[seated], (0, 1)):
                counted = np.isfinite(payoffs[:, seat])
                sums, counts = np.bincount(units[counted], payoffs[counted, seat]), np.bincount(units[counted])
                seen = np.flatnonzero(counts)
                cell = index[seated[seat]] * len(names) + index[seated[1 - seat]]
                entries.append(np.array([seen, np.full(len(seen), cell), sums[seen], counts[seen]]))
        units, cells, sums, counts = np.hstack(entries)
        results = HeadToHead(names, units.astype(int), cells.astype(int), sums, counts, self.bounds)
        return results if np.isfinite(results.means()[~np.eye(len(names), dtype=bool)]).all() else None


class PooledRuns:
    """The matches of several runs, gathered by game.

    A unit is some consecutive deals under one seed. Runs with one seed share their units, as they do their luck.
    """

    def __init__(self, folders: Sequence[RunFolder]) -> None:
        designs = [_conditions_of(folder) for folder in folders]
        seeds = sorted({_seed(run, condition) for run, design in enumerate(designs) for condition in design})
        self._seed_units = Clusters(max(condition.matches for design in designs for condition in design))
        self.clusters = Clusters(len(seeds) * self._seed_units.count)
        self.games: dict[str, GamePayoffs] = {}  # By a key of their rules.
        self.spoiled = Counter[str]()  # How many matches each player made void.
        self._deals_read = Counter[tuple[str, str]]()  # By the keys of a game and a lineup.
        for run, (folder, design) in enumerate(zip(folders, designs, strict=True)):
            with folder.reading() as record:
                for condition in design:
                    self._read(record, condition, seeds.index(_seed(run, condition)) * self._seed_units.count)

    def _game_key(self, record: Record, condition: Condition) -> str:
        """The key of a condition's game in `games`, which gets an entry for it if it is new."""
        facts = condition.game
        varied = {key: value for key, value in condition.label.items() if key not in ("seed", "game")}
        settings = record.note("identity", {}).get(identity_key(condition.label), {}).get("settings", {})
        rules = {key: settings[key] for key in settings if key.startswith("game") and key != "game.roles_by_seat"}
        key = json.dumps([facts["title"], varied, rules], sort_keys=True)
        if key not in self.games:
            title = label(varied if [*varied] == ["name"] else {"game": facts["title"], **varied})
            if namesakes := sum(game.title.partition(" #")[0] == title for game in self.games.values()):
                title += f" #{namesakes + 1}"
            has_winners, anchors, size = bool(facts.get("winners")), facts.get("anchors", ()), self._seed_units.size
            self.games[key] = GamePayoffs(title, facts["seats"], tuple(facts["bounds"]), has_winners, anchors, size)
        return key

    def _read(self, record: Record, condition: Condition, first_unit: int) -> None:
        key = self._game_key(record, condition)
        game = self.games[key]
        game.players.update(condition.players)
        game.sequential_tests.append(sequential_test_of(record, condition))
        calls = calls_by_player(record, condition)
        for name, counts in calls.items():
            game.calls[name] += counts
        for lineup in condition.lineups:
            # Scripts play a deal alike in every run, so it counts once. A model's every match is a sample of its own.
            counts_once = condition.paired and not calls.keys() & set(lineup.players)
            first_deal = self._deals_read[key, lineup.key] if counts_once else 0
            self._deals_read[key, lineup.key] = max(first_deal, record.count_played(lineup, range(condition.matches)))
            for start in range(first_deal, condition.matches, _BATCH):
                finished = []
                for match in record.results(lineup, range(start, min(start + _BATCH, condition.matches))):
                    if match.payoffs is not None:
                        finished.append(match)
                    elif match.faults:
                        self.spoiled.update(set(itertools.compress(lineup.players, json.loads(match.faults))))
                if finished and condition.game["name"] != "battery":
                    _add_matches(game, condition, lineup, finished, first_unit)


def cost_of(name: str, games: Iterable[GamePayoffs]) -> PlayerCost:
    totals = call_counts([count for game in games for count in game.calls.get(name, [])])
    return PlayerCost(calls=totals["made"], usd=totals["usd"])


def _conditions_of(folder: RunFolder) -> list[Condition]:
    with folder.reading() as record:
        if record.note("config", {}).get("task") == "audit":
            raise InputError(f"{folder.path} is an audit, and rank takes tournaments; its own report compares players")
        return list(record.conditions())


def _seed(run: int, condition: Condition) -> tuple[int, int]:
    """What the conditions that share their luck have in common. Imported matches share theirs with no other run."""
    return (condition.seed, -1) if condition.paired else (0, run)


def _add_matches(
    game: GamePayoffs, condition: Condition, lineup: Lineup, matches: Sequence[StoredMatch], first_unit: int
) -> None:
    """Add a lineup's finished matches to a game's payoffs, and to its contests if they are between two sides."""
    seated = lineup.players[:1] if condition.seating == "panel" else lineup.players  # Of a probe, only the subject.
    deals = np.array([match.deal for match in matches])
    units = first_unit + deals // game.deals_per_unit
    payoffs = np.frombuffer(b"".join(match.payoffs or b"" for match in matches), "<f8").reshape(len(matches), -1)
    test = game.sequential_tests[-1]  # That of the run which is being read.
    limits = [test.counted(name) if test else condition.matches for name in lineup.players]
    game.played.update({name: int((deals < limit).sum()) for name, limit in zip(seated, limits, strict=False)})
    game.payoffs.setdefault(seated, []).append((units, np.where(deals[:, None] < limits, payoffs, np.nan)))
    study_facts = condition.game.get("study", {}).get("facts", {})
    if sides := study_facts.get("sides"):  # The hidden side comes first.
        for unit, match, paid in zip(units.tolist(), matches, payoffs, strict=True):
            roles = decode(match.history)["study"]["roles"]
            seat_sides = [FIRST if role in study_facts["hidden"] else SECOND for role in roles]
            teams: list[list[tuple[str, str]]] = [[], []]
            for name, role, side in zip(seated, roles, seat_sides, strict=True):
                teams[side].append((name, sides[side] if condition.seating == "sides" else role))
            pairing = Pairing(tuple(sorted(teams[FIRST])), tuple(sorted(teams[SECOND])), game.title)
            game.contests.counts[unit, pairing, FIRST if paid[seat_sides.index(FIRST)] else SECOND] += 1
    elif len(set(seated)) == len(seated) == 2:
        pairing = Pairing(((seated[0], ""),), ((seated[1], ""),), game.title)
        leads = (payoffs[:, 0] - payoffs[:, 1]).round(9)
        outcomes = np.select([leads > 0, leads < 0], [FIRST, SECOND], TIE)
        game.contests.counts.update(zip(units.tolist(), itertools.repeat(pairing), outcomes.tolist()))
