"""The player that follows a rule, such as an equilibrium that a formula gives."""

from collections.abc import Callable, Mapping
from typing import Any

from arena.agents.player import Player
from arena.games.luck import Luck
from arena.games.moves import Speech
from arena.games.rules import View

Rule = Callable[[Any, Luck], Any]  # From a seat's facts to its move, or to a mapping from moves to probabilities.


class RulePlayer(Player):
    """Plays by a rule. It sends no messages, since talk that binds nobody can always be ignored in equilibrium."""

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
