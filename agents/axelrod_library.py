"""The strategies of the Axelrod library (Knight et al., 2016), as players. The library is imported on first use."""

import copy
import functools
import inspect
import math
import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from arena.agents.player import Player
from arena.common.errors import InputError, require_extra, unknown
from arena.games.luck import Luck
from arena.games.matrix.repeated import RepeatedGame
from arena.games.moves import Speech
from arena.games.rules import Game, View

PREFIX = "axelrod/"
_CHEATS = {
    "inspects_source": "reads its rival's code",
    "manipulates_source": "changes its rival's code",
    "manipulates_state": "changes state that is not its own, or keeps some from match to match",
}


@functools.cache
def library() -> Any:
    require_extra("axelrod", f"a player {PREFIX}NAME", "axelrod")
    import axelrod

    return axelrod


@functools.cache
def strategies() -> dict[str, Any]:
    """The library's classes by name: those that it lists, and two that take their probabilities as settings."""
    axelrod = library()
    listed = {*axelrod.all_strategies, axelrod.MemoryOnePlayer, axelrod.ReactivePlayer}
    return {name: kind for name, kind in sorted(vars(axelrod).items()) if inspect.isclass(kind) and kind in listed}


class AxelrodStrategy(Player):
    """A strategy of the Axelrod library by its class's name, as in axelrod/GTFT. It needs the extra `axelrod`.

    Its state follows from the rounds so far and from one seed, which it takes from its luck. So a copy has only those,
    and catches up by playing the rounds again. Some of the library's objects can't be copied.
    """

    name = f"{PREFIX}NAME"

    def __init__(self, strategy: str, settings: Mapping[str, Any]) -> None:
        if strategy not in strategies():
            error = unknown("strategy", strategy, strategies(), PREFIX)
            if "did you mean" in str(error):
                raise error
            raise InputError(f"{str(error).partition(';')[0]}; name a class of the library, as in {PREFIX}TitForTat")
        self._strategy, self._settings = strategy, dict(settings)
        self._seed: int | None = None
        self._seat: _LibrarySeat | None = None
        classifiers, made = library().Classifiers, self._made()
        if cheats := [how for key, how in _CHEATS.items() if classifiers[key](made)]:
            raise InputError(
                f"{PREFIX}{strategy} cheats: by the library's own classifiers it {', and '.join(cheats)}. "
                "A player here sees only the moves, so choose another"
            )
        self._is_slow = bool(classifiers["long_run_time"](made))

    def __deepcopy__(self, memo: object) -> Self:
        twin = copy.copy(self)
        twin._seat = None
        return twin

    def rehearsed(self) -> Self:
        return type(self)("Random", {}) if self._is_slow else self

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        if not isinstance(game, RepeatedGame) or game.table.shape != (2, 2) or game.table.cooperation is None:
            raise InputError(
                "it needs a matrix game for two, in which each has two moves: one that always helps the other, and one "
                "that always hurts; prisoners_dilemma, stag_hunt and chicken are such"
            )
        seated = copy.deepcopy(self)
        seated._at(game, seat)
        return seated

    def play(self, view: View, luck: Luck) -> Any:
        if isinstance(view.asked, Speech):
            return ""
        seat = self._at(view.game, view.seat)
        if seat.needs_seed:
            if self._seed is None and view.facts.played:
                raise InputError("it may remember its own earlier draws, so it has to play whole matches")
            self._seed = luck.bits() % 2**32 if self._seed is None else self._seed
            seat.seed(self._seed)
        shares = seat.shares(view)
        return luck.choice([*shares], [*shares.values()])

    def policy(self, view: View) -> Mapping[Any, float] | None:
        """That of a strategy that makes no draw, or none that it could remember."""
        if isinstance(view.asked, Speech):
            return {"": 1.0}
        seat = self._at(view.game, view.seat)
        return None if seat.needs_seed or self._seed is not None else seat.shares(view)

    def _at(self, game: Any, seat: int) -> "_LibrarySeat":
        if self._seat is None:
            self._seat = _LibrarySeat(PREFIX + self._strategy, self._made(), game, seat)
        return self._seat

    def _made(self) -> Any:
        kind = strategies()[self._strategy]
        for key in self._settings.keys() - (known := inspect.signature(kind.__init__).parameters.keys() - {"self"}):
            raise unknown(f"setting of {PREFIX}{self._strategy},", key, sorted(known))
        try:
            with warnings.catch_warnings(action="ignore"):  # Of defaults that it falls back on.
                return kind(**copy.deepcopy(self._settings))
        except Exception as error:
            raise InputError(f"the library can't make {PREFIX}{self._strategy} with these settings: {error}") from None


class _Undrawn:
    """Takes the place of a strategy's generator, so that it returns its chance of cooperating in place of a move."""

    @staticmethod
    def random_choice(chance: float = 0.5) -> float:
        return chance


class _LibrarySeat:
    """One of the library's objects in a match. Its rival is a blank player that has only a history."""

    def __init__(self, name: str, strategy: Any, game: RepeatedGame, seat: int) -> None:
        axelrod, roles = library(), game.table.cooperation
        assert roles is not None
        self._name, self._strategy, self._rival, self._seat, self._roles = name, strategy, axelrod.Player(), seat, roles
        self._actions = axelrod.Action.C, axelrod.Action.D
        self._chance: float | None = None  # Of cooperating, if it has been asked in this round.
        # These draw only as their last step, from probabilities that follow from the history.
        tables = axelrod.MemoryOnePlayer, axelrod.MemoryTwoPlayer, axelrod.Gambler, axelrod.Random
        tells_chances = type(strategy).strategy in [kind.strategy for kind in tables]
        self.needs_seed = bool(axelrod.Classifiers["stochastic"](strategy)) and not tells_chances
        if tells_chances:
            strategy._random = _Undrawn
        length = game.longest if game.is_length_told else math.inf
        try:
            strategy.set_match_attributes(length, self._payoffs(game), game.noise)
        except (ValueError, ArithmeticError):
            raise InputError("the library finds no such strategy for these payoffs") from None

    def seed(self, seed: int) -> None:
        self._strategy.set_seed(seed)
        self.needs_seed = False

    def shares(self, view: View) -> dict[int, float]:
        """The probability of each move now. It is asked once in every round, also in those that it has missed."""
        for profile in view.facts.played[len(self._strategy.history) :]:
            self._ask()
            own, other = (self._actions[self._roles[at].index(profile[at])] for at in (self._seat, 1 - self._seat))
            self._strategy.update_history(own, other)
            self._rival.update_history(other, own)
            self._chance = None
        chances = zip(self._roles[self._seat], (self._ask(), 1 - self._ask()), strict=True)
        return {move: chance for move, chance in chances if chance}

    def _ask(self) -> float:
        if self._chance is None:
            try:
                answer = self._strategy.strategy(self._rival)
                self._chance = float(answer == self._actions[0] if answer in self._actions else np.clip(answer, 0, 1))
            except Exception as error:
                round_ = len(self._strategy.history) + 1
                raise InputError(f"{self._name} fails in round {round_} ({error!r}); check its settings") from None
        return self._chance

    def _payoffs(self, game: RepeatedGame) -> Any:
        """The library's form of the table, from this seat's side, with each seat's own payoffs."""
        axelrod, table = library(), game.table.floats[np.ix_(*self._roles)]
        own, other = (table[..., at].T if self._seat else table[..., at] for at in (self._seat, 1 - self._seat))
        payoffs = axelrod.Game()  # Only this class has the four payoffs by their letters, which many strategies read.
        axelrod.AsymmetricGame.__init__(payoffs, own, other)
        return payoffs
