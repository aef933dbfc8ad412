"""A game's equilibrium as a rule, and the player that follows it."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from arena.agents.player import Player
from arena.agents.scripted import scripted_players
from arena.common.errors import InputError
from arena.games.conversations.conversation import ChatGame
from arena.games.hidden_roles.table import HiddenRoles
from arena.games.luck import Luck
from arena.games.moves import Speech
from arena.games.rules import Game, View
from arena.solvers.extensive.positions import positions_of

Rule = Callable[[Any, Luck], Any]  # From a seat's facts to its move, or to a mapping from moves to probabilities.


@functools.singledispatch
def equilibrium(game: Game[Any, Any]) -> Rule | None:
    """Each family registers its own, and raises InputError to say why none is known."""
    if positions := positions_of(game):
        return lambda facts, luck: positions.perfect(game.sample(facts, luck))
    return None


@equilibrium.register
def _hidden_roles(game: HiddenRoles) -> Rule:
    raise InputError("no equilibrium of a game with free speech and hidden roles is known; rule_based plays it")


@equilibrium.register
def _chats(game: ChatGame) -> Rule:
    raise InputError("its best strategy is to know the answers and be honest, which no script can follow")


@functools.lru_cache(maxsize=64)
def rule_for(game: Game[Any, Any]) -> Rule | None:
    scripted_players()  # Each module registers its rules as it is imported.
    return equilibrium(game)


class RulePlayer(Player):
    """It says nothing, since talk that binds nobody can always be ignored in equilibrium."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule

    def play(self, view: View, luck: Luck) -> Any:
        move = "" if isinstance(view.asked, Speech) else self._rule(view.facts, luck)
        if not isinstance(move, Mapping):
            return move
        return luck.choice([*move], [*move.values()]) if len(move) > 1 else next(iter(move))

    def policy(self, view: View) -> Mapping[Any, float] | None:
        luck = Luck(0)
        move = "" if isinstance(view.asked, Speech) else self._rule(view.facts, luck)
        return move if isinstance(move, Mapping) else None if luck.used else {move: 1.0}
