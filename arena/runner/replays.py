"""The matches that a report can replay, as data for its page. A large run gets a sample that it can open at once."""

import itertools
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from arena.common.errors import InputError, brief
from arena.games.names import game_name
from arena.games.rules import Game
from arena.record.design import Condition, Lineup, identity_key
from arena.record.history import StoredMatch, payoffs_of
from arena.record.store import Record
from arena.reporting.text import label
from arena.runner.courses import Courses, MatchCourse
from arena.runner.pools import Fields
from arena.runner.views import stored_game

_UNUSABLE = ("invalid", "cut_off", "refused", "too_long")
_MODELS, _TROUBLED, _SCRIPTS = 400, 100, 24  # The most matches: of models, with unusable replies, and of scripts.
# Limits on the work, in lines of text read, and on the size, in characters kept.
_LINES, _SCRIPT_LINES, _CHARACTERS = 3_000_000, 100_000, 10_000_000
_LONGEST = 5_000  # Rounds, in a match that isn't asked for.


class ReplayedMatch(MatchCourse):
    id: str
    game: str
    deal: int
    players: Sequence[str]
    payoffs: list[float] | None
    status: str
    faults: list[str | None] | None
    invalid: bool


class ReplayData(TypedDict):
    lines: list[str]
    nodes: list[int]  # For each node in turn: its parent, or -1, and then the index of its line.
    pictures: list[Fields]
    pieces: list[Fields]
    matches: list[ReplayedMatch]


class Replays:
    """A run's `wanted` matches and a sample of the others, in which those with unusable replies come first."""

    def __init__(self, record: Record, wanted: Sequence[str] = (), with_sample: bool = True) -> None:
        self._record, self._courses = record, Courses()
        self._lineups = {
            lineup.key: (index, condition, lineup)
            for index, condition in enumerate(record.conditions())
            for lineup in condition.lineups
        }
        self._identity, self._games = record.note("identity", {}), dict[int, Game[Any, Any] | None]()
        self._held: dict[tuple[int, int, str], ReplayedMatch] = {}  # By the condition's index, the deal and the lineup.
        for match in wanted:
            key, _, deal = match.rpartition("-")
            key = key or next(iter(self._lineups), "")  # A bare number is a deal of the first pairing.
            if not (deal.isdecimal() and len(deal) < 12 and self._hold(key, int(deal), True)):
                raise InputError(f"this run has no match {brief(match)}; arena export RUN matches lists their ids")
        if not with_sample:
            return
        called = record.first_called(_UNUSABLE, 50 * _MODELS)
        troubled = [(key, deal) for key, deal, has_unusable in called if has_unusable][:_TROUBLED]
        self._sample(troubled + [(key, deal) for key, deal, _ in called], _MODELS, _LINES)
        self._sample(record.first_played(50 * _SCRIPTS), _SCRIPTS, _SCRIPT_LINES)

    def data(self) -> ReplayData:
        places = sorted(self._held, key=lambda place: (place[:2], self._held[place]["players"]))
        matches = [self._held[place] for place in places]
        texts, pool = self._courses.texts, self._courses.pictures
        nodes = [*itertools.chain(*texts.nodes)]
        return ReplayData(
            lines=[*texts.lines], nodes=nodes, pictures=pool.pictures, pieces=pool.pieces, matches=matches
        )

    def _sample(self, matches: Iterable[tuple[str, int]], most: int, lines: int) -> None:
        most, lines = most + len(self._held), lines + self._courses.work
        for key, deal in matches:
            if len(self._held) >= most or self._courses.work > lines or self._courses.size > _CHARACTERS:
                return
            self._hold(key, deal)

    def _hold(self, key: str, deal: int, asked: bool = False) -> bool:
        """Keep a match, unless it is too long and wasn't `asked` for. Return whether the run has it."""
        if key not in self._lineups:
            return False
        index, condition, lineup = self._lineups[key]
        result = next(self._record.results(lineup, range(deal, min(deal + 1, condition.matches))), None)
        is_worth_showing = result and result.rounds <= _LONGEST and "unjudged" not in condition.game  # Mere prices.
        if result and (index, deal, key) not in self._held and (asked or is_worth_showing):
            if index not in self._games:
                identity = self._identity.get(identity_key(condition.label), {})
                self._games[index] = stored_game(identity.get("settings", {}))
            self._held[index, deal, key] = self._match(condition, lineup, result, self._games[index], asked)
        return result is not None

    def _match(
        self, condition: Condition, lineup: Lineup, result: StoredMatch, game: Game[Any, Any] | None, asked: bool
    ) -> ReplayedMatch:
        calls = [*self._record.all_calls(lineup, range(result.deal, result.deal + 1))]
        own_calls = [call for call in calls if call.branch <= 0]  # A fork is another match.
        named = label({key: value for key, value in condition.label.items() if key != "game"})
        return {
            **self._courses.course(condition, game, result, len(lineup.players), own_calls, is_asked_for=asked),
            "id": lineup.match(result.deal),
            "game": game_name(", ".join(dict.fromkeys(filter(None, [condition.game["title"], named])))),
            "deal": result.deal,
            "players": lineup.players,
            "payoffs": payoffs_of(result),
            "status": result.status,
            "faults": json.loads(result.faults or "null"),
            "invalid": any(call.status in _UNUSABLE and call.number >= 0 for call in own_calls),
        }


def with_tracks(kept: Mapping[str, Any]) -> Mapping[str, Any]:
    """Replays that a record has kept. If they are from before there were scenes, they get the general one."""
    if "pictures" in kept:
        return kept
    courses = Courses()
    matches = [
        match | courses.without_rules(match["steps"], len(match["players"]), match["roles"])
        for match in kept["matches"]
    ]
    return {**kept, "pictures": courses.pictures.pictures, "pieces": courses.pictures.pieces, "matches": matches}
