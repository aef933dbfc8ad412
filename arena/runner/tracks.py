"""A match as each of its viewers can watch it: a spectator, someone who sees everything, and each seat."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from arena.games.rules import Game
from arena.plugins.scene import ShowsEverything, ShowsSpectator, StoredScene, StoredTurn, scene_class
from arena.record.history import Move
from arena.reporting.pictures import Picture

EVERYTHING, SPECTATOR = "all", "public"  # A seat's track goes by its place, from 1.
START = -1  # The step of the frames before the first move.


class TrackFrame(NamedTuple):
    """One stop of a replay. It follows the turn `step`, or for the last frame, the whole match."""

    step: int
    picture: Picture
    has_decisions: bool  # Whether the moves and the calls of that step are shown with it.


class Tracks(NamedTuple):
    seats: Sequence[tuple[int, str]]  # By place: the seat, and its name.
    frames: Mapping[str, Sequence[TrackFrame]]  # By viewer.
    rules: Mapping[str, str]  # By viewer: those that a seat was told. The others get the first place's.


class StoredPlay(NamedTuple):
    """What the record has of a match's course."""

    scene: StoredScene
    turns: Sequence[StoredTurn]
    active: Sequence[Collection[int]]  # By seat: the steps at which it moved or was called.


def tracks_from_rules(play: StoredPlay, game: Game[Any, Any], states: Sequence[Any], with_seats: bool) -> Tracks:
    """The tracks of a match that could be played again. `states` are those before each turn, and at the end."""
    kind, steps = scene_class(type(game)), range(len(play.turns))
    scene = kind(game)
    seating, frames = scene.seating(states[0]), {}
    rules = {EVERYTHING: _rules(game, states[0], seating[0])}
    if isinstance(scene, ShowsEverything):
        frames[EVERYTHING] = _frames([scene.for_everything(state) for state in states], steps)
    else:
        frames[EVERYTHING] = _frames(_stored_pictures(play.scene, play.turns, scene.names), steps)
    if isinstance(public := kind(game), ShowsSpectator):
        by_turn = [[*public.for_spectator([game.facts(state, seat) for seat in seating])] for state in states]
        overt = {step for step in steps if by_turn[step + 1] and not game.covert(states[step])}
        frames[SPECTATOR] = _frames(by_turn, overt)
        rules[SPECTATOR] = _rules(game, game.start(), 0)  # Before anything is dealt.
    for place, seat in enumerate(seating if with_seats else (), 1):
        own = kind(game)
        frames[str(place)] = _frames([own.for_seat(game.facts(state, seat)) for state in states], play.active[seat])
        rules[str(place)] = _rules(game, states[0], seat)
    return Tracks([*zip(seating, scene.names, strict=True)], frames, rules)


def _rules(game: Game[Any, Any], state: Any, seat: int) -> str:
    return game.words(game.facts(state, seat)).rules


def tracks_from_record(play: StoredPlay, with_seats: Collection[int]) -> Tracks:
    """The tracks of a match without its rules. All that a seat is then known to have seen is its own decisions."""
    names, steps = play.scene.seat_names(len(play.active)), range(len(play.turns))
    frames = {EVERYTHING: _frames(_stored_pictures(play.scene, play.turns, names), steps)}
    scene = play.scene if play.scene.fits_one_seat else StoredScene()
    for seat in with_seats:
        own_turns = [_own_part(turn, seat) for turn in play.turns]
        frames[str(seat + 1)] = _frames(_stored_pictures(scene, own_turns, names), play.active[seat])
    return Tracks([*enumerate(names)], frames, {})


def _stored_pictures(scene: StoredScene, turns: Sequence[StoredTurn], names: Sequence[str]) -> list[list[Picture]]:
    """The scene isn't told of turns without a move."""
    pictures = scene.pictures([turn for turn in turns if turn.moves], names)
    return [[next(pictures)], *([next(pictures)] if turn.moves else [] for turn in turns)]


def _own_part(turn: StoredTurn, seat: int) -> StoredTurn:
    """A seat's move under the label that it saw, without what chance did before or after it."""
    moves: list[Move] = [{**move, "move": move["shown"], "chance": []} for move in turn.moves if move["seat"] == seat]
    prompts = {seat: turn.prompts[seat]} if seat in turn.prompts else {}
    return StoredTurn(turn.round, moves, [move["move"] for move in moves], prompts)


def _frames(by_turn: Sequence[Iterable[Picture]], deciding: Collection[int]) -> list[TrackFrame]:
    """The frames of one viewer, from its pictures at the start and after each turn. Empty turns are left out."""
    frames = [*_changes(by_turn, deciding)]
    last, end = frames[-1], len(by_turn) - 1
    if last.has_decisions or len(frames) == 1:
        return [*frames, TrackFrame(end, last.picture._replace(lines=()), True)]
    return [*frames[:-1], TrackFrame(end, last.picture, True)]


def _changes(by_turn: Sequence[Iterable[Picture]], deciding: Collection[int]) -> Iterator[TrackFrame]:
    shown = Picture()
    for step, pictures in enumerate(by_turn, START):
        for index, picture in enumerate([*pictures] or [shown._replace(lines=())]):
            has_decisions = index == 0 and step in deciding
            if step == START or has_decisions or picture.lines or picture.parts != shown.parts:
                yield TrackFrame(step, picture, has_decisions)
                shown = picture
