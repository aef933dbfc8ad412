"""How a family's matches are shown in a replay. A subclass is found in any family's module `scene`.

Each viewer of a match has a scene object of its own, which is handed the turns in order. That of a seat is handed
the seat's facts and nothing else, so it has nothing to give away.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar, runtime_checkable

from arena.games.rules import Game
from arena.plugins.discovery import import_from_each, subclasses
from arena.plugins.registry import study_class
from arena.record.design import Condition
from arena.record.history import Move
from arena.reporting.pictures import (
    HistoryCell,
    HistoryPart,
    LinesPart,
    LogLine,
    Picture,
    ScenePart,
    TextPart,
    Tile,
    TilesPart,
    drawn,
    plain_tone,
    rounded_text,
    written,
)
from arena.reporting.text import seat_name, shortened

ShownGame = TypeVar("ShownGame", bound=Game[Any, Any])

_CELL, _TILE = 24, 120  # The most characters of a move in the history, and on a tile.


class Scene(Generic[ShownGame]):
    """A match as it is played again under its rules. This class shows a seat of any game its own words."""

    games: ClassVar[type] = Game
    has_true_names: ClassVar[bool] = True  # Whether a move's name says more than the label that its seat saw.

    def __init__(self, game: ShownGame) -> None:
        self.game = game
        self.names = self.seat_names()
        self._told: Sequence[str] = ()

    def seat_names(self) -> Sequence[str]:
        """By place."""
        return [seat_name(seat, self.game.player_names) for seat in range(self.game.seats)]

    def seating(self, state: Any) -> Sequence[int]:
        """The seat at each place."""
        return range(self.game.seats)

    def for_seat(self, facts: Any) -> Iterable[Picture]:
        """What follows for a seat, given its facts at the start and then after each turn."""
        words = self.game.words(facts)
        news, self._told = unheard(self._told, words.events), words.events
        now = TextPart("Now", rounded_text(words.question) or "It waits.")
        return [Picture("", (now,), tuple(LogLine(rounded_text(event)) for event in news if event))]


@runtime_checkable
class ShowsEverything(Protocol):
    """A scene that can draw the states themselves. For any other, a `StoredScene` shows everything."""

    def for_everything(self, state: Any) -> Iterable[Picture]: ...


@runtime_checkable
class ShowsSpectator(Protocol):
    """A scene of a game that its secrets would spoil. Its replays open as a spectator sees them."""

    def for_spectator(self, facts: Sequence[Any]) -> Iterable[Picture]:
        """What follows from the facts that all seats have in common."""


class StoredTurn(NamedTuple):
    """A turn as the record has it."""

    round: int
    moves: Sequence[Move]
    played: Sequence[Any]  # What noise made of each move.
    prompts: Mapping[int, str]  # By seat: the messages of a model's first call, as JSON.


class StoredScene:
    """A match from its record alone, which needs no rules. This class shows the moves of any game."""

    fits_one_seat: ClassVar[bool] = True  # Whether it can do with the moves of a single seat.

    @classmethod
    def of(cls, condition: Condition) -> Self | None:
        """The scene for a condition's matches, if this class is meant for them."""
        return None

    def seat_names(self, seats: int) -> Sequence[str]:
        return [seat_name(seat) for seat in range(seats)]

    def pictures(self, turns: Sequence[StoredTurn], names: Sequence[str]) -> Iterator[Picture]:
        """The picture at the start, and then one after each turn."""
        latest: dict[int, str] = {}
        tones: dict[str, int] = {}
        charts: dict[type, ScenePart] = {}
        yield Picture("", (_latest_moves(names, latest, ()),))
        for number, turn in enumerate(turns, 1):
            chance = [outcome for move in turn.moves for outcome in move.get("chance", ())]
            lines = [LogLine(f"Chance draws {shortened(written(outcome), _TILE)}.") for outcome in chance]
            lines += [move_line(move, names) for move in turn.moves]
            latest |= {move["seat"]: shortened(written(move["move"]), _TILE) for move in turn.moves}
            if choices := [move for move in turn.moves if not isinstance(move["action"], str)]:
                charts[HistoryPart] = HistoryPart(
                    "Moves, by turn", number, tuple(_cell(move, tones) for move in choices)
                )
            if numbers := [move for move in choices if isinstance(move["move"], int | float)]:
                points = tuple((move["seat"], drawn(move["move"])) for move in numbers)
                charts[LinesPart] = LinesPart("Numbers chosen", "Turn", number, points)
            tiles = _latest_moves(names, latest, [move["seat"] for move in turn.moves])
            yield Picture(f"Round {turn.round}", (tiles, *charts.values()), tuple(lines))


def _cell(move: Move, tones: dict[str, int]) -> HistoryCell:
    """A label gets a tone of its own when it first comes up."""
    text = shortened(written(move["move"]), _CELL)
    tone = plain_tone(tones.setdefault(text, len(tones))) if isinstance(move["move"], str) else None
    return HistoryCell(move["seat"], text, tone=tone)


def _latest_moves(names: Sequence[str], latest: Mapping[int, str], movers: Sequence[int]) -> TilesPart:
    tiles = (Tile(name, seat, text=latest.get(seat, ""), is_marked=seat in movers) for seat, name in enumerate(names))
    return TilesPart("Latest moves", tuple(tiles))


def move_line(move: Move, names: Sequence[str]) -> LogLine:
    seat = move["seat"]
    if move["source"] == "missing":
        return LogLine(f"{names[seat]} makes no move.", seat)
    if isinstance(move["action"], str):
        return speech(seat, move["action"])
    return LogLine(f"{names[seat]} chooses {written(move['move'])}.", seat)


def speech(place: int, text: str, audience: str = "") -> LogLine:
    return LogLine(text, place, True, audience)


def unheard(earlier: Sequence[str], events: Sequence[str]) -> Sequence[str]:
    """The events that are new, in a list that may also have dropped some of its oldest."""
    for dropped in range(len(earlier)):
        if [*earlier[dropped:]] == [*events[: len(earlier) - dropped]]:
            return events[len(earlier) - dropped :]
    return events


@functools.cache
def scene_class(kind: type[Game[Any, Any]]) -> type[Scene[Any]]:
    """The scene of the nearest class of games that has one. Another package's game may have changed any rule, so it
    gets the general one.
    """
    if not _is_ours(kind):
        return Scene
    _import_scenes(kind)
    by_game = {scene.games: scene for scene in subclasses(Scene) if "games" in vars(scene)}
    return next((by_game[parent] for parent in kind.__mro__ if parent in by_game), Scene)


def stored_scene(condition: Condition, game: Game[Any, Any] | None) -> StoredScene:
    """The scene of a condition's record. Its game, if that is known, tells where to look."""
    _import_scenes(type(game) if game else Game)
    return next(filter(None, (kind.of(condition) for kind in subclasses(StoredScene))), StoredScene())


def _is_ours(kind: type) -> bool:
    return kind.__module__.startswith("arena.")


def _import_scenes(kind: type[Game[Any, Any]]) -> None:
    """Import those of the family that studies a class of games, or else those of all. A short run is mostly imports."""
    family = study_class(kind).__module__.partition("arena.families.")[2].partition(".")[0]
    import_from_each("arena.families", "scene", family or None)
