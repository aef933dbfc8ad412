"""Self-consistency (Wang et al., 2023)."""

import json
import statistics
from collections import Counter
from collections.abc import Sequence

from arena.agents.llm.deliberation import Deliberation
from arena.agents.llm.modules.module import Module, Rest
from arena.agents.player import Decision, NoMove
from arena.games.moves import Number, Speech


class Vote(Module):
    """Decides several times, and makes the commonest move: +vote:5. A speech is written once.

    Stated mixtures are averaged, since a vote among draws from them would play a sharper one than any that was stated.
    """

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
        if deliberation.mixture:
            return _averaged(deliberation, branches, samples) or await rest(deliberation)
        moves = [sample.move if isinstance(sample, Decision) else None for sample in samples]
        deliberation.note("samples", json.dumps([None if move is None else asked.show(move) for move in moves]))
        counts = Counter(move for move in moves if move is not None)
        if not counts:
            return await rest(deliberation)
        tied = [move for move, count in counts.items() if count == max(counts.values())]
        move = statistics.median_low(tied) if isinstance(asked, Number) else deliberation.luck.choice(tied)
        deliberation.stated.update(branches[moves.index(move)].stated)
        return Decision(move, "model")


def _averaged(
    deliberation: Deliberation, branches: Sequence[Deliberation], samples: Sequence[Decision | NoMove]
) -> Decision | None:
    """A draw from the mean of the mixtures that were stated, or None if none was."""
    mixture = deliberation.mixture
    assert mixture is not None
    stated = [sample.probabilities if isinstance(sample, Decision) else None for sample in samples]
    deliberation.note("samples", json.dumps([shares and mixture.show(shares) for shares in stated]))
    if not (given := [shares for shares in stated if shares]):
        return None
    deliberation.stated.update(branches[stated.index(given[0])].stated)
    return deliberation.drawn_from({move: statistics.fmean(shares[move] for shares in given) for move in given[0]})
