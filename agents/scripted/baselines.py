"""Players that fit any game."""

from collections.abc import Mapping
from typing import Any, Self

from arena.agents.player import Automaton, Player
from arena.games.errors import IllegalMoveError, InputError
from arena.games.luck import Luck
from arena.games.matrix.repeated import RepeatedGame
from arena.games.moves import Choice, MoveKind, Speech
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

    Where that move isn't legal, it makes the nearest in the game's list: Call for Raise, say.
    """

    name = "always"

    def __init__(self, label: str) -> None:
        self.label = label

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        seated = type(self)(game.aliases.get(str(self.label).title(), self.label))
        try:
            for kind in game.kinds(seat).values():
                seated._move(kind)
        except IllegalMoveError as error:
            raise InputError(str(error)) from None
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
        if isinstance(kind, Choice):
            wanted = type(kind)(kind.labels).named(self.label)
            return min(sorted(kind.legal), key=lambda move: abs(move - wanted))
        return "" if isinstance(kind, Speech) else kind.named(self.label)
