"""Crowds on show: everyone's move in the latest round, and their sum or mean over the rounds."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, TypeVar

from arena.families.narration.scene import Heard, NarratedScene
from arena.games.crowds.beauty_contest import BeautyContest
from arena.games.crowds.commons import CAPACITY, COLLAPSE, Commons
from arena.games.crowds.crowd import Crowd
from arena.games.crowds.diners_dilemma import DinersDilemma
from arena.games.crowds.divide_the_dollar import DivideTheDollar
from arena.games.crowds.el_farol import ElFarol
from arena.games.crowds.public_goods import PublicGoods
from arena.games.moves import Choice, Number
from arena.reporting.pictures import (
    BarsPart,
    LinesPart,
    LogLine,
    SceneLevel,
    ScenePart,
    Tile,
    TilesPart,
    bar,
    drawn,
    plain_tone,
)
from arena.reporting.text import plain

CrowdGame = TypeVar("CrowdGame", bound=Crowd)


class CrowdScene(NarratedScene[CrowdGame]):
    games: ClassVar[type] = Crowd
    summary: ClassVar[str] = ""  # What the game's `summary` of a round is.

    def __init__(self, game: CrowdGame) -> None:
        super().__init__(game)
        self._round = 0
        self._parts: Sequence[ScenePart] = [TilesPart("The crowd", tuple(map(Tile, self.names, range(game.seats))))]

    def levels(self) -> tuple[SceneLevel, ...]:
        """What the summary is to be read against."""
        return ()

    def move_levels(self, moves: Sequence[int]) -> tuple[SceneLevel, ...]:
        """What the moves are to be read against."""
        return ()

    def hear(self, event: Heard) -> Iterable[LogLine]:
        if event.kind == "result":  # The moves tell it already.
            return ()
        if event.kind != "move":
            return super().hear(event)
        self._round += 1
        moves = [move for _, move in event.what]
        self._parts, lines = [self._moves(moves)], self.told(event)
        for value in self.game.summary(moves):
            lines.append(LogLine(f"{self.summary}: {plain(value)}.", is_decisive=True))
            chart = LinesPart(self.summary, "Round", self._round, ((None, drawn(value)),), self.levels())
            self._parts += [chart] if self.game.rounds > 1 else []
        return lines

    def parts(self) -> Iterable[ScenePart]:
        return self._parts

    def _moves(self, moves: Sequence[int]) -> ScenePart:
        kind, title = self.game.kind, "The latest round: each move, and what it earns"
        rows = [*enumerate(zip(self.names, moves, self.game.stage(moves), strict=True))]
        if isinstance(kind, Choice):
            tiles = (
                Tile(name, place, kind.show(move), f"earns {plain(paid)}", plain_tone(move))
                for place, (name, move, paid) in rows
            )
            return TilesPart(title, tuple(tiles))
        assert isinstance(kind, Number)
        bars = (bar(name, place, move, f"{move}, earns {plain(paid)}") for place, (name, move, paid) in rows)
        return BarsPart(title, tuple(bars), kind.high, self.move_levels(moves))


class BeautyContestScene(CrowdScene[BeautyContest]):
    games = BeautyContest
    summary = "The target"

    def move_levels(self, moves: Sequence[int]) -> tuple[SceneLevel, ...]:
        return (SceneLevel("Target", *self.game.summary(moves)),)


class DinersDilemmaScene(CrowdScene[DinersDilemma]):
    games = DinersDilemma
    summary = "Each diner's part of the bill"

    def levels(self) -> tuple[SceneLevel, ...]:
        return tuple(map(SceneLevel, ("All cheap", "All dear"), self.game.costs))


class DivideTheDollarScene(CrowdScene[DivideTheDollar]):
    games = DivideTheDollar
    summary = "The sum of the bids"

    def levels(self) -> tuple[SceneLevel, ...]:
        return (SceneLevel("All there is", self.game.pie),)


class ElFarolScene(CrowdScene[ElFarol]):
    games = ElFarol
    summary = "Guests at the bar"

    def levels(self) -> tuple[SceneLevel, ...]:
        return (SceneLevel("Capacity", self.game.room),)


class PublicGoodsScene(CrowdScene[PublicGoods]):
    games = PublicGoods
    summary = "Points in the pot"

    def levels(self) -> tuple[SceneLevel, ...]:
        return SceneLevel("If nobody gives", 0), SceneLevel("If all give all", self.game.endowment * self.game.size)


class CommonsScene(NarratedScene[Commons]):
    games = Commons
    openers = frozenset({"month"})

    def __init__(self, game: Commons) -> None:
        super().__init__(game)
        self._month, self._stock = 0, CAPACITY
        self._catches: dict[int, int] = {}

    def hear(self, event: Heard) -> Iterable[LogLine]:
        match event.kind:
            case "month":
                self._month, self._stock = event.what
                self.caption, self._catches = f"Month {self._month}", {}
                return [LogLine(f"The lake holds {self._stock} tons.")]
            case "move" | "rationed":
                self._catches = dict(event.what)
            case "left":
                is_first = event.to[0] == (self.place or 0)  # Each place is told the same.
                return [LogLine(f"{event.what[1]} tons are left.", is_decisive=True)] if is_first else ()
        return self.told(event)

    def parts(self) -> Iterable[ScenePart]:
        levels = SceneLevel("Full", CAPACITY), SceneLevel("Collapse", COLLAPSE)
        stock = LinesPart("Tons in the lake, before the catch", "Month", self._month, ((None, self._stock),), levels)
        catches = tuple(bar(self.names[place], place, tons) for place, tons in self._catches.items())
        sustainable = SceneLevel("Sustainable", self.game.sustainable_catch(self._stock))
        return [stock, BarsPart("This month's catch", catches, 0, (sustainable,))] if catches else [stock]
