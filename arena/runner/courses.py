"""The course of one match as data for a page: its moves and calls, and its track for each viewer."""

import itertools
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from arena.games.rules import Game
from arena.plugins.scene import StoredScene, StoredTurn, scene_class, stored_scene
from arena.record.calls import StoredCall
from arena.record.design import HOUSE, Condition
from arena.record.history import History, Move, StoredMatch
from arena.record.stored_formats import history_of, played_moves
from arena.runner.pools import Fields, PicturePool, TextTree
from arena.runner.tracks import StoredPlay, Tracks, tracks_from_record, tracks_from_rules
from arena.runner.views import positions

# Unless a match is asked for, it isn't played again if it has more turns, as views grow with their square. Nor do its
# seats get scenes if the turns times the square of the seats are more.
_VIEWED, _CROWD = 500, 200_000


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


class MatchCourse(TypedDict):
    roles: Sequence[str] | None
    steps: list[ReplayedStep]  # One for each turn, and one for the end.
    seats: Sequence[tuple[int, str]]  # By place: the seat, and its name.
    tracks: Mapping[str, Sequence[tuple[int, int, bool]]]  # By viewer: each `TrackFrame`, with its picture's index.
    rules: Mapping[str, int]  # By viewer, their text. There are none unless the match could be played again.


class Courses:
    """Makes the courses of a page's matches, which share their texts and pictures."""

    def __init__(self) -> None:
        self.texts, self.pictures = TextTree(), PicturePool()
        self._moves = self._frames = 0
        self._scripted: dict[tuple[Condition, int, StoredMatch], MatchCourse] = {}

    @property
    def work(self) -> int:
        """What has been done so far, in units of the time that a line of text takes."""
        return self.texts.read + 50 * self._moves + 30 * self._frames

    @property
    def size(self) -> int:
        """Of all the courses so far, in characters, roughly."""
        return self.texts.size + self.pictures.size + 10 * len(self.texts.nodes) + 50 * self._moves

    def course(
        self,
        condition: Condition,
        game: Game[Any, Any] | None,
        match: StoredMatch,
        seats: int,
        calls: Sequence[StoredCall],
        *,
        is_asked_for: bool,
    ) -> MatchCourse:
        """Scripts often play the very same match in many deals, and then it is worked out once."""
        if calls or is_asked_for or game is None:
            return self._course(condition, game, match, seats, calls, is_asked_for)
        key = condition, match.deal % game.presentations, match._replace(deal=0)
        if key not in self._scripted:
            self._scripted[key] = self._course(condition, game, match, seats, calls, is_asked_for)
        return self._scripted[key]

    def without_rules(self, steps: list[Any], seats: int, roles: Sequence[str] | None) -> MatchCourse:
        """The course of these steps, which were kept before there were scenes, under the general scene."""
        turns = []
        for step in steps[:-1]:
            moves: list[Any] = [{**move, "action": None} for move in step["moves"]]
            turns.append(StoredTurn(step["round"], moves, [move["move"] for move in moves], {}))
        play = StoredPlay(StoredScene(), turns, _active(steps, seats))
        return self._pooled(roles, steps, tracks_from_record(play, _called(steps)))

    def _course(
        self,
        condition: Condition,
        game: Game[Any, Any] | None,
        match: StoredMatch,
        seats: int,
        calls: Sequence[StoredCall],
        is_asked_for: bool,
    ) -> MatchCourse:
        history = history_of(match, condition)
        self._moves += len(history["moves"])
        turns = _turns(history, condition, calls)
        steps = [ReplayedStep(moves=[*map(_move, turn.moves, turn.played)], calls=[]) for turn in turns]
        steps.append(ReplayedStep(moves=[], calls=[]))
        for call in calls:
            steps[min(call.step, len(turns))]["calls"].append(self._call(call))
        play = StoredPlay(stored_scene(condition, game), turns, _active(steps, seats))
        is_short = is_asked_for or len(turns) <= _VIEWED
        if game and is_short and (states := positions(game, condition.seed, match, history)):
            shown = game.presented(match.deal)
            for step, state in zip(steps, states, strict=True):
                self._add_what_was_seen(step, shown, state)
            tracks = tracks_from_rules(play, shown, states, is_asked_for or len(turns) * seats**2 <= _CROWD)
        else:
            tracks = tracks_from_record(play, _called(steps))
        return self._pooled(history.get("study", {}).get("roles"), steps, tracks)

    def _pooled(self, roles: Sequence[str] | None, steps: list[ReplayedStep], tracks: Tracks) -> MatchCourse:
        self._frames += sum(map(len, tracks.frames.values()))
        pooled = {
            viewer: [(frame.step, self.pictures.add(frame.picture), frame.has_decisions) for frame in frames]
            for viewer, frames in tracks.frames.items()
        }
        rules = {viewer: self.texts.add(text) for viewer, text in tracks.rules.items()}
        return MatchCourse(roles=roles, steps=steps, seats=tracks.seats, tracks=pooled, rules=rules)

    def _add_what_was_seen(self, step: ReplayedStep, game: Game[Any, Any], state: Any) -> None:
        """Add the words and the labels that the seats had before them at this step."""
        unprompted = {move["seat"] for move in step["moves"]} - {call["seat"] for call in step["calls"]}
        step["views"] = [
            self.texts.add(str(game.words(game.facts(state, seat)))) if seat in unprompted else None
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
        add = self.texts.add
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


def _tool_calls(tool_use: str) -> str:
    functions = [call["function"] for call in json.loads(tool_use).get("tool_calls", ())]
    return "\n".join(f"{function['name']}({function['arguments']})" for function in functions)


def _text_of(message: Mapping[str, Any]) -> str:
    """A message's content, followed by any other fields as JSON."""
    extras = {key: value for key, value in message.items() if key not in ("role", "content")}
    return "\n".join(filter(None, [message.get("content"), json.dumps(extras, ensure_ascii=False) if extras else ""]))
