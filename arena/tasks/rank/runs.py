"""What runs say of their players: payoffs by game, who beat whom, and what it cost."""

import itertools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from arena.common.errors import InputError
from arena.families.leaderboard.entries import RankingEntry
from arena.families.leaderboard.ground import SharedGame, shared_games
from arena.plugins.task import task_named
from arena.record.calls import CallCount
from arena.record.counts import call_counts, calls_by_player
from arena.record.design import Condition, ConditionIdentity, Lineup, identity_key
from arena.record.exact import results_of
from arena.record.folder import RunFolder
from arena.record.history import StoredMatch
from arena.record.store import Record
from arena.runner.methods import methods
from arena.runner.sequential import SequentialTest, sequential_test_of
from arena.runner.stored_design import conditions_of, tallies_of
from arena.stats.standings import PlayerCost
from arena.tasks.rank.label_orders import OrderQuota
from arena.tasks.rank.wins import Wins

_BATCH = 20_000  # How many matches are read at a time.


class PooledRuns:
    """The matches of several runs, gathered by game. Of an unfinished one, only the deals that all played count."""

    def __init__(self, folders: Sequence[RunFolder]) -> None:
        self._folders = folders
        self.notes: list[str] = []
        self.methods: list[str] = []  # Of each run.
        self.tests: dict[RankingEntry, SequentialTest] = {}  # Of those that had `precision`.
        self._calls: dict[RankingEntry, dict[str, list[CallCount]]] = {}
        for run, folder in enumerate(folders):
            with folder.reading() as record:
                self._read(record, run)
                self.methods.append(methods(record))
        if not self._calls:
            lack = "no deal has been played by all of the players" if self.notes else "no match has a payoff"
            raise InputError(f"in these runs {lack}, so there is nothing to rank; play some with arena run RUN")
        self.games = shared_games([*self._calls])
        spoiled = Counter[str]()
        for entry, names in (item for game in self.games for item in game.names.items()):
            if entry.tallies.has_voids(entry.tallies.all_seats):
                spoiled.update({names[name]: count for name, count in entry.tallies.spoiled.items() if count})
        self.notes += [
            f"{name} made no move in {count:,} of its matches. A higher llm.max_tokens prevents cut-offs, and "
            "on_invalid=forfeit counts illegal moves as losses."
            for name, count in sorted(spoiled.items())
        ]

    def cost_of(self, name: str, games: Iterable[SharedGame]) -> PlayerCost:
        counts = [
            count
            for game in games
            for entry, names in game.names.items()
            for player, calls in self._calls[entry].items()
            if names.get(player) == name
            for count in calls
        ]
        totals = call_counts(counts)
        return PlayerCost(calls=totals["made"], usd=totals["usd"])

    def wins_in(self, game: SharedGame, notes: list[str]) -> Wins:
        """Who beat whom. Scripts play a deal alike in every run, so it counts once; each match of a model counts."""
        wins, taken, quotas = Wins(), defaultdict[object, set[int]](set), self._quotas(game)
        for entry in sorted(game.entries, key=lambda entry: (-entry.condition.matches, entry.luck)):
            with self._folders[entry.run].reading() as record:
                for lineup, matches in _counted(record, entry.condition, self.tests.get(entry)):
                    seated = tuple(game.names[entry][name] for name in lineup.players)
                    if not self._has_model(entry, lineup):
                        earlier = taken[entry.luck, seated] if entry.condition.paired else set()
                        matches = [match for match in matches if match.deal not in earlier]
                        earlier.update(match.deal for match in matches)
                    has_orders = bool(entry.tallies.orders_played(lineup))
                    wins.take(game, entry, seated, quotas[seated].admitted(matches) if has_orders else matches)
                    wins.is_certain &= entry.tallies.is_certain(lineup)
        for seated, quota in quotas.items():
            wins.leave_open(game, seated, quota)
        if any(quota.leaves_some_out for quota in quotas.values()):
            notes.append(
                f"In {game.title} some matches don't count, so that every label order weighs the same. All count if "
                f"matches is a multiple of {game.facts['presentations']}."
            )
        return wins

    def _has_model(self, entry: RankingEntry, lineup: Lineup) -> bool:
        return bool(self._calls[entry].keys() & set(lineup.players))

    def _quotas(self, game: SharedGame) -> dict[tuple[str, ...], OrderQuota]:
        """By who is seated."""
        played: dict[tuple[str, ...], dict[object, Counter[int]]] = defaultdict(lambda: defaultdict(Counter))
        for entry, names in game.names.items():
            for lineup in entry.condition.lineups:
                source = entry if self._has_model(entry, lineup) else entry.luck
                played[tuple(names[name] for name in lineup.players)][source] |= entry.tallies.orders_played(lineup)
        orders = game.facts["presentations"]
        return {seated: OrderQuota(sum(counts.values(), Counter()), orders) for seated, counts in played.items()}

    def _read(self, record: Record, run: int) -> None:
        path = self._folders[run].path
        if (task := record.note("config", {}).get("task", "play")) not in ("play", "import"):
            raise InputError(f"{path} is {task_named(task).noun}, and rank takes tournaments; see its own report")
        identities, played, planned = record.note("identity", {}), 0, 0
        for stored in conditions_of(record):
            if "unjudged" in stored.game:
                raise InputError(f"{path} holds prices without a demand, so there are no profits to rank")
            test, calls = sequential_test_of(record, stored), calls_by_player(record, stored)
            for lineup in stored.lineups if stored.paired else ():
                deals = range(test.planned(lineup) if test else stored.matches)
                played, planned = played + record.count_played(lineup, deals), planned + len(deals)
            if stored.game["name"] == "battery":  # Its matches have grades, and no payoffs.
                continue
            condition = _of_subjects(stored) if stored.seating == "panel" else stored
            tallies, has_matches = tallies_of(record, condition), results_of(condition) is not None
            for lineup, matches in () if condition.is_exact else _counted(record, condition, test):
                # Past its last look, a player still meets those who go on, but no longer all the others.
                tallies.take(lineup, matches, [test.counted(name) if test else math.inf for name in lineup.players])
                has_matches = True
            if has_matches:
                identity = identities.get(identity_key(condition.label), ConditionIdentity(settings={}, players={}))
                entry = RankingEntry(condition, identity, tallies, run)
                self._calls[entry] = calls
                if test:
                    self.tests[entry] = test
        if played < planned:
            self.notes.append(
                f"{path} is unfinished: {played:,} of {planned:,} matches have been played. Only the deals that all of "
                f"its players have played count; arena run {path} goes on."
            )


def _counted(
    record: Record, condition: Condition, test: SequentialTest | None
) -> Iterator[tuple[Lineup, list[StoredMatch]]]:
    """The matches that count, in batches that aren't empty."""
    deals = range(max(test.deals.values()) if test else condition.matches)
    if test:
        is_finished = test.finished
    else:
        is_finished = not condition.paired or all(
            record.count_played(lineup, deals) == len(deals) for lineup in condition.lineups
        )
    for start in deals[::_BATCH]:
        span = deals[start : start + _BATCH]
        shared = None if is_finished else set.intersection(*(record.played(x, span) for x in condition.lineups))
        for lineup in condition.lineups:
            planned = range(start, min(span.stop, test.planned(lineup))) if test else span
            matches = [match for match in record.results(lineup, planned) if shared is None or match.deal in shared]
            if matches:
                yield lineup, [*map(_of_subject, matches)] if condition.seating == "panel" else matches


def _of_subjects(condition: Condition) -> Condition:
    """A probe's condition without the seats of its challenger and its judges."""
    return replace(condition, lineups=[replace(lineup, players=lineup.players[:1]) for lineup in condition.lineups])


def _of_subject(match: StoredMatch) -> StoredMatch:
    faults = match.faults and json.dumps([*itertools.islice(json.loads(match.faults), 1)])
    return match._replace(faults=faults, payoffs=match.payoffs and match.payoffs[:8])
