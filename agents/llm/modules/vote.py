"""Self-consistency (Wang et al., 2023)."""

import json
import statistics
from collections import Counter

from arena.agents.llm.deliberation import Deliberation
from arena.agents.llm.modules.module import Module, Rest
from arena.agents.player import Decision, NoMove
from arena.games.moves import Number, Speech


class Vote(Module):
    """Decides several times, and makes the commonest move: +vote:5. A speech is written once."""

    name = "vote"

    def __init__(self, samples: str | int = 5) -> None:
        self._samples = self.whole_number(samples, "the number of samples", 1, 100)

    async def decide(self, deliberation: Deliberation, rest: Rest) -> Decision | NoMove:
        asked = deliberation.view.asked
        assert asked is not None
        if isinstance(asked, Speech):
            return await rest(deliberation)
        branches = [deliberation.branch("sample") for _ in range(self._samples)]
        samples = [await rest(branch) for branch in branches]
        moves = [sample.move if isinstance(sample, Decision) else None for sample in samples]
        deliberation.note("samples", json.dumps([None if move is None else asked.show(move) for move in moves]))
        counts = Counter(move for move in moves if move is not None)
        if not counts:
            return await rest(deliberation)
        tied = [move for move, count in counts.items() if count == max(counts.values())]
        move = statistics.median_low(tied) if isinstance(asked, Number) else deliberation.luck.choice(tied)
        deliberation.stated.update(branches[moves.index(move)].stated)
        return Decision(move, "model")
