"""Players that fit any game."""

import contextlib
import dataclasses
from collections.abc import Mapping
from typing import Any, Self

from arena.agents.player import Automaton, Player
from arena.common.errors import IllegalMoveError, InputError
from arena.games.luck import Luck
from arena.games.matrix.repeated import RepeatedGame
from arena.games.moves import Choice, MoveKind, Number, Speech
from arena.games.rules import Game, View


def _memoryless(game: RepeatedGame, probabilities: list[float]) -> Automaton:
    return Automaton([probabilities], [[0] * len(game.table.cells)])


class Random(Player):
    """Makes every legal move equally often."""

    name = "random"

    def __init__(self, *, as_offered: bool = False) -> None:
        self.as_offered = as_offered  # Whether it draws a number from its whole range, even where some are usual.

    def play(self, view: View, luck: Luck) -> Any:
        assert view.asked is not None
        if self.as_offered and isinstance(view.asked, Number):
            return dataclasses.replace(view.asked, usual=()).random(luck)
        return view.asked.random(luck)

    def policy(self, view: View) -> Mapping[Any, float] | None:
        options = view.asked.options if view.asked else None
        return dict.fromkeys(options, 1 / len(options)) if options else None

    def automaton(self, game: Game[Any, Any], seat: int) -> Automaton:
        assert isinstance(game, RepeatedGame)
        return _memoryless(game, [1 / game.table.shape[seat]] * game.table.shape[seat])


class Always(Player):
    """Always makes one move, named as the game names it: always:Opera.

    Where that move isn't legal, it makes the nearest in the game's list: Call for Raise, say. Where moves are of
    several kinds, name one of each: always:40/Accept.
    """

    name = "always"

    def __init__(self, label: str) -> None:
        self.label = label
        self._several_kinds = False

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        seated = type(self)(game.aliases.get(str(self.label).title(), self.label))
        kinds = [kind for kind in game.kinds(seat).values() if not isinstance(kind, Speech)]
        by_seat = map(game.kinds, range(game.seats))
        seated._several_kinds = any(len(asked) > 1 or asked != game.kinds(0) for asked in by_seat)
        try:
            for kind in kinds:
                seated._move(kind)
            if len(kinds) == 1 and not seated._several_kinds:
                kinds[0].named(seated.label)
        except IllegalMoveError as error:
            hint = "; name a move of each kind, as in always:40/Accept" if len(kinds) > 1 else ""
            raise InputError(f"{error}{hint}") from None
        return seated

    def play(self, view: View, luck: Luck) -> Any:
        assert view.asked is not None
        return self._move(view.asked)

    def policy(self, view: View) -> Mapping[Any, float] | None:
        return {self._move(view.asked): 1.0} if view.asked else None

    def automaton(self, game: Game[Any, Any], seat: int) -> Automaton:
        assert isinstance(game, RepeatedGame)
        move = self._move(game.choice(seat))
        return _memoryless(game, [float(option == move) for option in range(game.table.shape[seat])])

    def _move(self, kind: MoveKind) -> Any:
        if isinstance(kind, Speech):
            return ""
        if self._several_kinds:
            for part in str(self.label).split("/"):
                with contextlib.suppress(IllegalMoveError):
                    return _nearest(kind, part)
        return _nearest(kind, self.label)


def _nearest(kind: MoveKind, label: Any) -> Any:
    """The legal move that is nearest to the one with this label."""
    if isinstance(kind, Choice):
        wanted = kind.widest(kind.labels).named(label)
        return min(sorted(kind.legal), key=lambda move: abs(move - wanted))
    with contextlib.suppress(IllegalMoveError):
        return kind.named(label)
    if isinstance(kind, Number):
        label = min(kind.high, max(kind.low, Number(-1e300, 1e300).named(label)))
    return kind.named(label)
