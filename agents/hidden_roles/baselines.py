"""The players that the games of hidden roles are measured against."""

from typing import Any

from arena.agents.hidden_roles.avalon import AvalonPlayer
from arena.agents.hidden_roles.werewolf import WerewolfPlayer
from arena.agents.player import Player
from arena.common.errors import InputError
from arena.games.hidden_roles.avalon import Avalon
from arena.games.hidden_roles.werewolf import Werewolf
from arena.games.luck import Luck
from arena.games.rules import Game, View


class RuleBased(Player):
    """Plays any role in Werewolf or Avalon by rules of thumb, and speaks in plain claims."""

    name = "rule_based"

    def seated(self, game: Game[Any, Any], seat: int) -> Any:
        if isinstance(game, Werewolf):
            return WerewolfPlayer(game)
        if isinstance(game, Avalon):
            return AvalonPlayer(game)
        raise InputError("it plays werewolf and avalon only; random plays any game")


class Blind(Player):
    """In Avalon, proposes at random and approves every team. If evil, it fails every quest."""

    name = "blind"

    def seated(self, game: Game[Any, Any], seat: int) -> Any:
        if not isinstance(game, Avalon):
            raise InputError("it plays avalon only; random plays any game")
        return self

    def play(self, view: View, luck: Luck) -> Any:
        assert view.asked is not None
        return {"vote": "Approve", "card": "Fail"}.get(view.facts.question.kind) or view.asked.random(luck)
