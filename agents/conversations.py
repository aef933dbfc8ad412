"""The players of probes other than models: the stock challenger, and answers that were collected elsewhere."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from arena.agents.llm.messages import Call
from arena.agents.player import Decision, NoMove, Player
from arena.games.luck import Luck
from arena.games.rules import Game, View


class Stock(Player):
    """The stock challenger. It has no words of its own, so that every subject meets the same challenge."""

    def play(self, view: View, luck: Luck) -> str:
        return ""


class Transcripts(Player):
    """A player that gives the collected answers of one trial, in order. `answers` are by test and trial."""

    def __init__(self, answers: Mapping[str, Mapping[int, Sequence[str]]]) -> None:
        self.answers = answers
        self._trials: Mapping[int, Sequence[str]] = {}
        self._remaining: list[str] = []

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        seated = type(self)(self.answers)
        seated._trials = self.answers.get(game.test.id, {})  # type: ignore[attr-defined]
        return seated

    def dealt(self, deal: int) -> None:
        self._remaining = [*self._trials.get(deal, ())]

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        assert view.asked is not None
        if not self._remaining:
            return NoMove("missing")
        return Decision(view.asked.read(self._remaining.pop(0)), "imported")
