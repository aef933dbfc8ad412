"""Players that fit any game."""

import contextlib
from collections.abc import Mapping
from typing import Any, Self

from arena.agents.player import Automaton, Player
from arena.common.errors import IllegalMoveError, InputError
from arena.games.luck import Luck
from arena.games.matrix.repeated import RepeatedGame
from arena.games.moves import Choice, MoveKind, Number, Speech
from arena.games.rules import Game, View


def _memoryless(game: RepeatedGame, seat: int, probabilities: list[float]) -> Automaton:
    return Automaton([probabilities], [[[0] * game.table.shape[1 - seat]] * len(probabilities)])


class Random(Player):
    """Makes every legal move equally often."""

    name = "random"

    def play(self, view: View, luck: Luck) -> Any:
        assert view.asked is not None
        return view.asked.random(luck)

    def policy(self, view: View) -> Mapping[Any, float] | None:
        options = view.asked and view.asked.options
        return dict.fromkeys(options, 1 / len(options)) if options else None

    def automaton(self, game: Game[Any, Any], seat: int) -> Automaton:
        assert isinstance(game, RepeatedGame)
        return _memoryless(game, seat, [1 / game.table.shape[seat]] * game.table.shape[seat])


class Always(Player):
    """Always makes one move, named as the game names it: always:Opera.

    Where that move isn't legal, it makes the nearest in the game's list: Call for Raise, say. Where moves are of
    several kinds, name one of each: always:40/Accept.
    """

    name = "always"

    def __init__(self, label: str) -> None:
        self.label, self._several = label, False

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        seated = type(self)(game.aliases.get(str(self.label).title(), self.label))
        kinds = [kind for kind in game.kinds(seat).values() if not isinstance(kind, Speech)]
        seated._several = any(
            len(game.kinds(each)) > 1 or game.kinds(each) != game.kinds(0) for each in range(game.seats)
        )
        try:
            for kind in kinds:
                seated._move(kind)
            if len(kinds) == 1 and not seated._several:
                kinds[0].named(seated.label)
        except IllegalMoveError as error:
            hint = "; name a move of each kind, as in always:40/Accept" * (len(kinds) > 1)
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
        return _memoryless(game, seat, [float(each == move) for each in range(game.table.shape[seat])])

    def _move(self, kind: MoveKind) -> Any:
        if isinstance(kind, Speech):
            return ""
        for part in str(self.label).split("/") if self._several else ():
            with contextlib.suppress(IllegalMoveError):
                return _nearest(kind, part)
        return _nearest(kind, self.label)


def _nearest(kind: MoveKind, label: Any) -> Any:
    if isinstance(kind, Choice):
        wanted = kind.widest(kind.labels).named(label)
        return min(sorted(kind.legal), key=lambda move: abs(move - wanted))
    with contextlib.suppress(IllegalMoveError):
        return kind.named(label)
    if isinstance(kind, Number):
        label = min(kind.high, max(kind.low, Number(-1e300, 1e300).named(label)))
    return kind.named(label)
