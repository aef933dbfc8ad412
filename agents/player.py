"""What every player is: something that turns a view into a decision."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

from arena.agents.llm.messages import Call
from arena.common.errors import IllegalMoveError
from arena.games.environment import name_among
from arena.games.luck import Luck
from arena.games.moves import Choice, MoveKind
from arena.games.rules import Game, View


class Forecast(NamedTuple):
    """A model's prediction of the next move of another seat, which it knows as `name`."""

    name: str
    asked: MoveKind
    move: Any


@dataclass(frozen=True, slots=True)
class Decision:
    """A player's move, with what is known of how it was made."""

    move: Any
    source: Literal["model", "script", "human", "fallback", "forced", "missing", "imported", "policy"] = "script"
    probabilities: Mapping[Any, float] | None = None  # The distribution that the move was drawn from.
    legal_mass: float | None = None  # The share of a model's probability that fell on legal moves.
    least: Mapping[Any, float] | None = None  # For each move, the least that its true probability can be.
    notes: Mapping[str, str | None] | None = None  # What the player wrote for itself.
    forecasts: Sequence[Forecast] = ()
    follows_thought: bool = False  # Then `probabilities` hold given one thought, and are not the player's policy.


@dataclass(frozen=True, slots=True)
class NoMove:
    """The outcome when a model was asked as often as allowed, and made no move."""

    reason: str  # The status of its last reply: invalid, cut_off or refused.


class Automaton(NamedTuple):
    """A strategy in a matrix game as tables. It starts in state 0."""

    probabilities: Sequence[Sequence[float]]  # By state and move.
    successors: Sequence[Sequence[int]]  # By state, and by the cell of the table that was played.


class Player:
    """A scripted player. Each match gets a fresh copy, so it may keep notes in its attributes."""

    name: ClassVar[str] = ""  # Built-in players are listed under this.

    def play(self, view: View, luck: Luck) -> Any:
        """A legal move for `view.asked`. A choice may be given by index or by the game's own label."""
        raise NotImplementedError(f"{type(self).__name__} needs a method play(view, luck)")

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        """The copy that plays one match. Raises InputError if the player doesn't fit the game."""
        return copy.deepcopy(self)

    def dealt(self, deal: int) -> None:
        """Tells a seated copy the number of its deal. Only a record of play has any use for that."""

    def rehearsed(self) -> Self:
        """The player that stands in for this one in a dry run: itself, unless it is slow."""
        return self

    def policy(self, view: View) -> Mapping[Any, float] | None:
        """The probability of each move in this view, if it can tell. It isn't used if `play` changes any attribute."""
        return None

    def automaton(self, game: Game[Any, Any], seat: int) -> Automaton | None:
        """The same strategy as tables, if the game is a matrix game and its memory is small."""
        return None

    def checked(self, view: View, luck: Luck) -> Any:
        """The move of `play`, as the rules take it."""
        move = self.play(view, luck)
        if view.asked is None:
            raise IllegalMoveError("it is not this seat's turn")
        # A mapping with a move of each kind is an action of the game's environment.
        if isinstance(move, Mapping) and move.keys() == (kinds := view.game.kinds(view.seat)).keys():
            question = getattr(view.facts, "question", None)
            move = move[question.kind if question and question.kind in kinds else name_among(kinds, view.asked)]
        is_label = isinstance(move, str | float) and isinstance(view.asked, Choice)
        return view.asked.named(move) if is_label else view.asked.check(move)

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        """The decision that a match asks for. Only a player that needs a back end uses `call`."""
        return Decision(self.checked(view, luck))


class FunctionPlayer(Player):
    """A player that is just a function of the view and the luck."""

    def __init__(self, function: Callable[[View, Luck], Any]) -> None:
        self.function = function

    def play(self, view: View, luck: Luck) -> Any:
        return self.function(view, luck)
