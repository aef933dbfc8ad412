"""The matches that a report can replay, as data for its page. A large run gets a sample that it can open at once."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from arena.common.errors import InputError, brief
from arena.games.rules import Game
from arena.plugins.scene import StoredScene, StoredTurn, scene_class, stored_scene
from arena.record.calls import StoredCall
from arena.record.design import HOUSE, Condition, Lineup, identity_key
from arena.record.history import History, Move, StoredMatch, payoffs_of
from arena.record.store import Record
from arena.record.stored_formats import history_of, played_moves
from arena.reporting.text import label
from arena.runner.pools import Fields, PicturePool, TextTree
from arena.runner.tracks import StoredPlay, Tracks, tracks_from_record, tracks_from_rules
from arena.runner.views import positions, stored_game

_UNUSABLE = ("invalid", "cut_off", "refused", "too_long")
_MODELS, _TROUBLED, _SCRIPTS = 400, 100, 24  # The most matches: of models, with unusable replies, and of scripts.
# Limits on the work, in lines of text read, and on the size, in characters kept.
_LINES, _SCRIPT_LINES, _CHARACTERS = 3_000_000, 100_000, 10_000_000
_VIEWED = 500  # Views grow with the square of a match's turns, so longer ones have none unless asked for.
_CROWD = 200_000  # Nor have the seats their own scenes, if the turns times the square of the seats are more.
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
    # The fields of a `Move` that the page shows; `played` if noise changed it; and `labels`, which has the label that
    # the seat saw for each name in its probabilities.
    moves: list[Fields]
    calls: list[ReplayedCall]
    views: list[int | None]  # By seat: the words on which it moved, unless a prompt has them.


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
    seats: Sequence[tuple[int, str]]  # By place: the seat, and its name.
    tracks: Mapping[str, Sequence[tuple[int, int, bool]]]  # By viewer: each `TrackFrame`, with its picture's index.
    rules: Mapping[str, int]  # By viewer, their text. There are none unless the match could be played again.


class ReplayData(TypedDict):
    lines: list[str]
    nodes: list[int]  # For each node in turn: its parent, or -1, and then the index of its line.
    pictures: list[Fields]
    pieces: list[Fields]
    matches: list[ReplayedMatch]


class Replays:
    """A run's `wanted` matches and a sample of the others, in which those with unusable replies come first."""

    def __init__(self, record: Record, wanted: Sequence[str] = (), with_sample: bool = True) -> None:
        self._record, self._texts, self._pictures = record, TextTree(), PicturePool()
        self._move_count = self._frame_count = 0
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
        return ReplayData(
            lines=[*self._texts.lines],
            nodes=[*itertools.chain(*self._texts.nodes)],
            pictures=self._pictures.pictures,
            pieces=self._pictures.pieces,
            matches=matches,
        )

    def _sample(self, matches: Iterable[tuple[str, int]], most: int, lines: int) -> None:
        most, lines = most + len(self._held), lines + self._work
        for key, deal in matches:
            size = self._texts.size + self._pictures.size + 10 * len(self._texts.nodes) + 50 * self._move_count
            if len(self._held) >= most or self._work > lines or size > _CHARACTERS:
                return
            self._hold(key, deal)

    @property
    def _work(self) -> int:
        return self._texts.read + 50 * self._move_count + 20 * self._frame_count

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
        calls = [*self._record.all_calls(lineup, range(result.deal, result.deal + 1))]
        own_calls = [call for call in calls if call.branch <= 0]  # A fork is another match.
        turns = _turns(history, condition, own_calls)
        steps = [ReplayedStep(moves=[*map(_move, turn.moves, turn.played)], calls=[]) for turn in turns]
        steps.append(ReplayedStep(moves=[], calls=[]))
        for call in own_calls:
            steps[min(call.step, len(turns))]["calls"].append(self._call(call))
        seats = len(lineup.players)
        play = StoredPlay(stored_scene(condition), turns, _active(steps, seats))
        states = positions(game, condition.seed, result, history) if game and (asked or len(turns) <= _VIEWED) else None
        if game and states:
            game = game.presented(result.deal)
            for step, state in zip(steps, states, strict=True):
                self._add_what_was_seen(step, game, state)
            tracks = tracks_from_rules(play, game, states, asked or len(turns) * seats**2 <= _CROWD)
        else:
            tracks = tracks_from_record(play, _called(steps))
        self._frame_count += sum(map(len, tracks.frames.values()))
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
            "steps": steps,
            "seats": tracks.seats,
            "tracks": _pooled(tracks, self._pictures),
            "rules": {viewer: self._texts.add(text) for viewer, text in tracks.rules.items()},
        }

    def _add_what_was_seen(self, step: ReplayedStep, game: Game[Any, Any], state: Any) -> None:
        """Add the words and the labels that the seats had before them at this step."""
        unprompted = {move["seat"] for move in step["moves"]} - {call["seat"] for call in step["calls"]}
        step["views"] = [
            self._texts.add(str(game.words(game.facts(state, seat)))) if seat in unprompted else None
            for seat in range(game.seats)
        ]
        for move in step["moves"]:
            if "probabilities" in move and (asked := game.view(state, move["seat"]).asked):
                labels = {str(asked.name(option)): asked.show(option) for option in asked.options or ()}
                move["labels"] = {name: labels.get(name, name) for name in move["probabilities"]}
            if not scene_class(type(game)).has_true_names:
                move["move"] = move["shown"]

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
            tools=add(_tool_calls(call.tool_use)) if call.tool_use else None,
            scores=[*zip(options, probabilities, strict=False)] if options and probabilities else None,
        )  # fmt: skip


def with_tracks(stored: Mapping[str, Any]) -> Mapping[str, Any]:
    """Replays that a record has kept. If they are from before there were scenes, they get the general one."""
    if "pictures" in stored:
        return stored
    pool, matches = PicturePool(), []
    for match in stored["matches"]:
        turns = []
        for step in match["steps"][:-1]:
            moves: list[Any] = [{**move, "action": None} for move in step["moves"]]
            turns.append(StoredTurn(step["round"], moves, [move["move"] for move in moves], {}))
        play = StoredPlay(StoredScene(), turns, _active(match["steps"], len(match["players"])))
        tracks = tracks_from_record(play, _called(match["steps"]))
        matches.append({**match, "seats": tracks.seats, "tracks": _pooled(tracks, pool), "rules": {}})
    return {**stored, "pictures": pool.pictures, "pieces": pool.pieces, "matches": matches}


def _turns(history: History, condition: Condition, calls: Sequence[StoredCall]) -> list[StoredTurn]:
    prompts: dict[int, dict[int, str]] = defaultdict(dict)
    for call in calls:
        if call.branch == 0 and call.number >= 0:
            prompts[call.step].setdefault(call.seat, call.messages)
    turns = []
    for step, pairs in itertools.groupby(played_moves(history, condition), lambda pair: pair[0]["step"]):
        moves, played = zip(*pairs, strict=True)
        turns.append(StoredTurn(moves[0]["round"], moves, played, prompts[step]))
    return turns


def _move(move: Move, played: object) -> Fields:
    kept = {key: value for key, value in move.items() if key not in ("step", "round", "action", "chance")}
    if isinstance(move["action"], str):
        kept["is_speech"] = True
    return kept if played == move["move"] else kept | {"played": played}


def _active(steps: Sequence[ReplayedStep], seats: int) -> list[set[int]]:
    """By seat, the steps at which it moved or was called."""
    active: dict[int, set[int]] = defaultdict(set)
    for index, step in enumerate(steps):
        for seat in {*(move["seat"] for move in step["moves"]), *(call["seat"] for call in step["calls"])}:
            active[seat].add(index)
    return [active[seat] for seat in range(seats)]


def _called(steps: Sequence[ReplayedStep]) -> list[int]:
    """The seats that have a call."""
    return sorted({call["seat"] for step in steps for call in step["calls"]} - {HOUSE})


def _pooled(tracks: Tracks, pool: PicturePool) -> dict[str, list[tuple[int, int, bool]]]:
    return {
        viewer: [(frame.step, pool.add(frame.picture), frame.has_decisions) for frame in frames]
        for viewer, frames in tracks.frames.items()
    }


def _tool_calls(tool_use: str) -> str:
    functions = [call["function"] for call in json.loads(tool_use).get("tool_calls", ())]
    return "\n".join(f"{function['name']}({function['arguments']})" for function in functions)


def _text_of(message: Mapping[str, Any]) -> str:
    """A message's content, followed by any other fields as JSON."""
    extras = {key: value for key, value in message.items() if key not in ("role", "content")}
    return "\n".join(filter(None, [message.get("content"), json.dumps(extras, ensure_ascii=False) if extras else ""]))
