"""The players of probes that are no models: the stock challenger, and answers that were collected elsewhere."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.agents.llm.messages import Call
from arena.agents.player import Decision, NoMove, Player
from arena.games.luck import Luck
from arena.games.rules import Game, View


class Stock(Player):
    """Has no words of its own, so that every subject meets the same challenge."""

    def play(self, view: View, luck: Luck) -> str:
        return ""


class Transcripts(Player):
    """Gives the answers of one trial of a test, in order."""

    def __init__(self, answers: Mapping[str, Mapping[int, Sequence[str]]]) -> None:
        self.answers = answers
        self._trials: Mapping[int, Sequence[str]] = {}
        self._left: list[str] = []

    def seated(self, game: Game[Any, Any], seat: int) -> Any:
        seated = Transcripts(self.answers)
        seated._trials = self.answers.get(game.test.id, {})  # type: ignore[attr-defined]
        return seated

    def dealt(self, deal: int) -> None:
        self._left = [*self._trials.get(deal, ())]

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        assert view.asked is not None
        return Decision(view.asked.read(self._left.pop(0)), "imported") if self._left else NoMove("missing")
