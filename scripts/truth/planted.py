"""Players with known strategies that the arena can't look into, as it can't into a model's."""

from collections.abc import Callable, Mapping
from typing import Any

from arena.agents.llm.messages import Call
from arena.agents.player import Decision, NoMove, Player
from arena.games.luck import Luck
from arena.games.rules import View

CUT_OFF = NoMove("cut_off")


def planted(name: str, rule: Callable[[View, Luck], Any]) -> Mapping[str, object]:
    """An entry of `players` that follows a rule. Where the rule gives CUT_OFF, the match is void."""
    return {"name": name, "player": _Planted(name, rule)}


class _Planted(Player):
    def __init__(self, salt: str, rule: Callable[[View, Luck], Any]) -> None:
        self._salt, self._rule = sum(salt.encode()), rule

    def seated(self, game: Any, seat: int) -> "_Planted":
        return self

    def play(self, view: View, luck: Luck) -> Any:
        return self._rule(view, luck)

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        # Two planted players don't share their draws, as two models don't, and neither is ever known to be certain.
        move = self._rule(view, Luck(luck.bits(), self._salt))
        if isinstance(move, NoMove):
            return move
        assert view.asked is not None
        return Decision(view.asked.named(move) if isinstance(move, str) else view.asked.check(move))
