"""What runs say of their players: payoffs by game, who beat whom, and what it cost."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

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
from arena.stats.estimates import Clusters, Tally
from arena.tasks.rank.head_to_head import HeadToHead

_BATCH = 20_000


@dataclass
class GamePayoffs:
    """One game, under one condition, in all the runs that have it."""

    title: str
    facts: Any
    unit: int  # How many deals make one.
    players: set[str] = field(default_factory=set)  # Those who are compared.
    payoffs: dict[tuple[str, ...], list[tuple[Array, Array]]] = field(
        default_factory=lambda: defaultdict(list)
    )  # By seating: units, and payoffs by seat.
    contests: Contests = field(default_factory=Contests)
    calls: dict[str, list[CallCount]] = field(default_factory=lambda: defaultdict(list))
    played: Counter[str] = field(default_factory=Counter)
    spoiled: Counter[str] = field(default_factory=Counter)
    looks: list[SequentialTest | None] = field(default_factory=list)  # For each run, if precision stopped it.

    def tally(self, name: str, clusters: Clusters) -> Tally:
        """Each seat that it played weighs the same, however many runs played that deal."""
        tallies = []
        for seated, batches in self.payoffs.items():
            for seat in (seat for seat, own in enumerate(seated) if own == name):
                tallies.append(tally := Tally(clusters))
                for units, payoffs in batches:
                    tally.add(units, payoffs[:, seat])
                repeats = np.maximum(1, tally.weights / self.unit)
                tally.sums, tally.weights = tally.sums / repeats, tally.weights / repeats
        return Tally.pooled(clusters, tallies)

    def seats_of(self, name: str) -> frozenset[int]:
        return frozenset(seat for seated in self.payoffs for seat, own in enumerate(seated) if own == name)

    def field_of(self, name: str) -> frozenset[str]:
        """Those whom it met; itself too, if it ever filled a table."""
        tables = [set(seated) for seated in self.payoffs if name in seated]
        return frozenset(each for table in tables for each in table - {name} or table)

    def head_to_head(self, names: Sequence[str]) -> HeadToHead:
        index, parts = {name: at for at, name in enumerate(names)}, [np.zeros((4, 0))]
        for seated, batches in self.payoffs.items():
            for (units, payoffs), seat in (
                (batch, seat) for batch in batches for seat in (0, 1) if set(seated) <= index.keys()
            ):
                kept = np.isfinite(payoffs[:, seat])
                units, payoffs = units[kept], payoffs[kept]
                counts = np.bincount(units)
                seen, cell = np.flatnonzero(counts), index[seated[seat]] * len(names) + index[seated[1 - seat]]
                parts.append(
                    np.array([seen, np.full(len(seen), cell), np.bincount(units, payoffs[:, seat])[seen], counts[seen]])
                )
        units, cells, sums, counts = np.hstack(parts)
        return HeadToHead(names, units.astype(int), cells.astype(int), sums, counts, tuple(self.facts["bounds"]))

    def cost(self, name: str) -> dict[str, Any]:
        return call_counts(self.calls.get(name, []))


class Runs:
    """A unit is some consecutive deals under one seed. Runs with one seed share their units, as they do their luck."""

    def __init__(self, folders: Sequence[RunFolder]) -> None:
        designs = []
        for folder in folders:
            with folder.reading() as record:
                if record.note("config", {}).get("task") == "audit":
                    raise InputError(
                        f"{folder.path} is an audit, whose report compares its players; rank takes tournaments"
                    )
                designs.append(list(record.conditions()))
        seeds = sorted({self._seed(at, each) for at, own in enumerate(designs) for each in own})
        self._runs = Clusters(max(each.matches for own in designs for each in own))
        self.clusters, self._seeds = Clusters(len(seeds) * self._runs.count), seeds
        self.tables: dict[str, GamePayoffs] = {}
        self._seen = Counter[tuple[str, str]]()  # The deals that have been read, by table and lineup.
        for at, (folder, conditions) in enumerate(zip(folders, designs, strict=True)):
            with folder.reading() as record:
                for condition in conditions:
                    self._take(record, condition, self._seed(at, condition))

    @staticmethod
    def _seed(run: int, condition: Condition) -> tuple[int, int]:
        """Imported matches share their luck with no others."""
        return (condition.seed, -1) if condition.paired else (0, run)

    def _take(self, record: Record, condition: Condition, seed: tuple[int, int]) -> None:
        named = {key: value for key, value in condition.label.items() if key not in ("seed", "game")}
        settings = record.note("identity", {}).get(identity_key(condition.label), {}).get("settings", {})
        rules = {
            key: value for key, value in settings.items() if key.startswith("game") and key != "game.roles_by_seat"
        }
        key = json.dumps([condition.game["title"], named, rules], sort_keys=True)
        title = (
            str(named["name"])
            if [*named] == ["name"]
            else ", ".join(filter(None, [condition.game["title"], label(named)]))
        )
        if key not in self.tables:
            namesakes = sum(each.title.partition(" #")[0] == title for each in self.tables.values())
            self.tables[key] = GamePayoffs(
                title + f" #{namesakes + 1}" * bool(namesakes), condition.game, self._runs.size
            )
        table, calls = self.tables[key], calls_by_player(record, condition)
        table.players.update(condition.players)
        table.looks.append(looks := sequential_test_of(record, condition))
        for name, counts in calls.items():
            table.calls[name] += counts
        for lineup in condition.lineups:
            # Scripts play a deal alike in every run, so it counts once. A model's every match is a sample of its own.
            repeats = condition.paired and not calls.keys() & set(lineup.players)
            first = self._seen[key, lineup.key] if repeats else 0
            self._seen[key, lineup.key] = max(first, record.count_played(lineup, range(condition.matches)))
            for start in range(first, condition.matches, _BATCH):
                results = list(record.results(lineup, range(start, min(start + _BATCH, condition.matches))))
                self._add(table, condition, looks, lineup, results, self._seeds.index(seed) * self._runs.count)

    def _add(
        self,
        table: GamePayoffs,
        condition: Condition,
        looks: SequentialTest | None,
        lineup: Lineup,
        results: Sequence[StoredMatch],
        offset: int,
    ) -> None:
        seated = lineup.players[:1] if condition.seating == "panel" else lineup.players  # Of a probe, only the subject.
        for result in (each for each in results if each.payoffs is None):
            table.spoiled.update(
                {name for name, fault in zip(lineup.players, json.loads(result.faults or "[]"), strict=False) if fault}
            )
        results = [each for each in results if each.payoffs is not None]
        if not results or condition.game["name"] == "battery":
            return
        deals = np.array([each.deal for each in results])
        units = offset + deals // self._runs.size
        payoffs = np.frombuffer(b"".join(each.payoffs or b"" for each in results), "<f8").reshape(len(results), -1)
        limits = [looks.counted(name) if looks else condition.matches for name in lineup.players]
        table.played.update({name: int((deals < limit).sum()) for name, limit in zip(seated, limits, strict=False)})
        table.payoffs[seated].append((units, np.where(deals[:, None] < limits, payoffs, np.nan)))
        if sides := condition.game.get("study", {}).get("facts", {}).get("sides"):
            hidden = condition.game["study"]["facts"]["hidden"]
            for unit, result, paid in zip(units.tolist(), results, payoffs, strict=True):
                roles = decode(result.history)["study"]["roles"]
                few = [role in hidden for role in roles]
                named = [sides[not own] for own in few] if condition.seating == "sides" else roles
                first, second = (
                    tuple(
                        sorted(
                            seat for seat, own in zip(zip(seated, named, strict=True), few, strict=True) if own == side
                        )
                    )
                    for side in (True, False)
                )
                table.contests.counts[
                    unit, Pairing(first, second, table.title), FIRST if paid[few.index(True)] else SECOND
                ] += 1
        elif len(set(seated)) == len(seated) == 2:
            lead, pairing = (
                (payoffs[:, 0] - payoffs[:, 1]).round(9),
                Pairing(((seated[0], ""),), ((seated[1], ""),), table.title),
            )
            outcomes = np.select([lead > 0, lead < 0], [FIRST, SECOND], TIE)
            table.contests.counts.update(
                (unit, pairing, outcome) for unit, outcome in zip(units.tolist(), outcomes.tolist(), strict=True)
            )
