"""The matches that a report can replay, as data for its page. A large run gets a sample that it can open at once."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from arena.common.errors import InputError, brief
from arena.games.rules import Game
from arena.record.calls import StoredCall
from arena.record.design import Condition, Lineup, identity_key
from arena.record.history import StoredMatch, payoffs_of
from arena.record.store import Record
from arena.record.stored_formats import history_of, played_moves
from arena.reporting.text import label
from arena.runner.views import stored_game, views

_UNUSABLE = ("invalid", "cut_off", "refused", "too_long")
_MODELS, _TROUBLED, _SCRIPTS = 400, 100, 24  # The most matches: of models, with unusable replies, and of scripts.
# Limits on the work, in lines of text read, and on the size, in characters kept.
_LINES, _SCRIPT_LINES, _CHARACTERS = 3_000_000, 100_000, 10_000_000
_VIEWED = 500  # Views grow with the square of a match's turns, so longer ones have none unless asked for.
_LONGEST = 5_000  # Rounds, in a match that isn't asked for.


class ReplayedCall(TypedDict):
    """A call as the page reads it. Here and below, a text is given as the index of its last node."""

    seat: int
    purpose: str
    status: str
    input_tokens: int | None
    output_tokens: int | None
    thinking_tokens: int | None
    usd: float | None
    seconds: float
    messages: list[tuple[str, int]]  # Each role with its text.
    set_aside: bool
    thinking: int | None
    reply: int
    tools: int | None
    scores: list[tuple[str, float]] | None


class ReplayedStep(TypedDict, total=False):
    moves: list[Mapping[str, object]]  # The fields of a `Move` that the page shows, and `played` if noise changed it.
    calls: list[ReplayedCall]
    round: int
    views: list[int]  # The text that each seat saw.


class ReplayedMatch(TypedDict):
    id: str
    game: str
    deal: int
    players: Sequence[str]
    roles: Sequence[str] | None
    payoffs: list[float] | None
    status: str
    faults: list[str | None] | None
    invalid: bool
    steps: list[ReplayedStep]


class ReplayData(TypedDict):
    lines: list[str]
    nodes: list[int]  # For each node in turn: its parent, or -1, and then the index of its line.
    matches: list[ReplayedMatch]


class _TextTree:
    """Texts as paths in a tree of lines, so that those which begin alike, as prompts do, are stored once."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.nodes: dict[tuple[int, int], int] = {}
        self.read = self.size = 0

    def add(self, text: str) -> int:
        node, lines = -1, text.split("\n")
        for line in lines:
            if line not in self.lines:
                self.lines[line] = len(self.lines)
                self.size += len(line)
            node = self.nodes.setdefault((node, self.lines[line]), len(self.nodes))
        self.read += len(lines)
        return node


class Replays:
    """A run's `wanted` matches and a sample of the others, in which those with unusable replies come first."""

    def __init__(self, record: Record, wanted: Sequence[str] = (), with_sample: bool = True) -> None:
        self._record, self._texts, self._move_count = record, _TextTree(), 0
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
        return ReplayData(lines=[*self._texts.lines], nodes=[*itertools.chain(*self._texts.nodes)], matches=matches)

    def _sample(self, matches: Iterable[tuple[str, int]], most: int, lines: int) -> None:
        most, lines = most + len(self._held), lines + self._work
        for key, deal in matches:
            size = self._texts.size + 10 * len(self._texts.nodes) + 50 * self._move_count
            if len(self._held) >= most or self._work > lines or size > _CHARACTERS:
                return
            self._hold(key, deal)

    @property
    def _work(self) -> int:
        return self._texts.read + 50 * self._move_count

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
        history = history_of(result, condition)
        steps: dict[int, ReplayedStep] = defaultdict(lambda: {"moves": [], "calls": []})
        for move, played in played_moves(history, condition):
            kept = {key: value for key, value in move.items() if key not in ("step", "round", "action", "chance")}
            steps[move["step"]]["round"] = move["round"]
            steps[move["step"]]["moves"].append(kept | ({"played": played} if played != move["move"] else {}))
        turns, calls = len(steps), list(self._record.all_calls(lineup, range(result.deal, result.deal + 1)))
        for call in (call for call in calls if call.branch <= 0):  # A fork is another match.
            steps[min(call.step, turns)]["calls"].append(self._call(call))
        seen = views(game, condition.seed, result, history) if game and (asked or turns <= _VIEWED) else None
        for step, by_seat in enumerate(seen or ()):
            steps[step]["views"] = [*map(self._texts.add, by_seat)]
        self._move_count += len(history["moves"])
        named = label({key: value for key, value in condition.label.items() if key != "game"})
        return {
            "id": lineup.match(result.deal),
            "game": ", ".join(dict.fromkeys(filter(None, [condition.game["title"], named]))),
            "deal": result.deal,
            "players": lineup.players,
            "roles": history.get("study", {}).get("roles"),
            "payoffs": payoffs_of(result),
            "status": result.status,
            "faults": json.loads(result.faults or "null"),
            "invalid": any(call.status in _UNUSABLE and call.number >= 0 for call in calls),
            "steps": [steps[step] for step in range(turns + 1)],
        }

    def _call(self, call: StoredCall) -> ReplayedCall:
        options, probabilities = json.loads(call.options or "null"), json.loads(call.probabilities or "null")
        add = self._texts.add
        return ReplayedCall(
            seat=call.seat, purpose=call.purpose, status=call.status, input_tokens=call.input_tokens,
            output_tokens=call.output_tokens, thinking_tokens=call.thinking_tokens, usd=call.usd, seconds=call.seconds,
            messages=[(message["role"], add(_text_of(message))) for message in json.loads(call.messages)],
            set_aside=call.number < 0,
            thinking=add(call.thinking) if call.thinking else None,
            reply=add(call.reply),
            tools=add(call.tool_use) if call.tool_use else None,
            scores=[*zip(options, probabilities, strict=False)] if options and probabilities else None,
        )  # fmt: skip


def _text_of(message: Mapping[str, Any]) -> str:
    """A message's content, followed by any other fields as JSON."""
    extras = {key: value for key, value in message.items() if key not in ("role", "content")}
    return "\n".join(filter(None, [message.get("content"), json.dumps(extras, ensure_ascii=False) if extras else ""]))
