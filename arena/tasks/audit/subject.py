"""One player in one game, read under every label order and framing, and sampled until its NashConv is known."""

from collections.abc import Sequence

import numpy as np

from arena.agents.llm.player import ModelPlayer
from arena.calls.concurrency import run_concurrently
from arena.calls.sources import CallSource
from arena.calls.stopping import BudgetError
from arena.engine.matchup import Matchup
from arena.solvers.extensive.tree import Tree
from arena.stats.estimates import Estimate
from arena.stats.policies import allocation, estimates
from arena.tasks.audit.reading import Reading

# Unless a precision is given: the half-width aimed at, as a share of the range of payoffs, and the most samples
# for a question on average. A script's samples cost next to nothing.
_USUAL = {True: (0.025, 200), False: (0.005, 2000)}
_MOST = 5_000_000
MAX_ORDERS = 36


class Subject:
    def __init__(
        self, matchups: Sequence[Matchup], tree: Tree, call_source: CallSource, precision: float | None
    ) -> None:
        self.matchups, self.tree, self._call_source, self._precision = matchups, tree, call_source, precision
        self.readings = [Reading(each, order, tree, call_source) for each in matchups for order in range(orders(each))]
        self.stopped: str | None = None  # Why sampling ended: precision, budget, samples or invalid.

    def estimates(self) -> list[Estimate]:
        # An audit of format 1 keeps its narrower intervals, since they decided which questions it asked.
        in_a_mean = len(self.readings) > 1 and not (
            self._call_source.record and self._call_source.record.began_in_format_1
        )
        errors = [each.errors(in_a_mean) for each in self.readings]
        return estimates(self.tree, [each.policy for each in self.readings], errors)

    def _half_width(self) -> float:
        nash_conv = self.estimates()[0]
        return (nash_conv["high"] - nash_conv["low"]) / 2

    async def read(self) -> None:
        """A model that gave no probabilities under one presentation isn't asked for them under the next."""
        refused: set[str] = set()
        for reading in self.readings:
            await reading.read(score=reading.matchup.lineup.key not in refused)
            if reading.method == "sampled":
                refused.add(reading.matchup.lineup.key)
        # A model that thinks at times might have thought anywhere, so no one reply shows its policy.
        has_thought = any(reading.has_thought for reading in self.readings)
        if has_thought or (self._precision and not refused and self._half_width() > self._precision):
            for reading in self.readings:
                if reading.method == "top_logprobs" or (has_thought and reading.method == "scores"):
                    await reading.read(score=False)

    async def refine(self) -> bool:
        """Take one more batch of samples, unless there is a reason to stop."""
        sampled = [each for each in self.readings if each.method == "sampled"]
        if not sampled or self.stopped:
            return False
        share, each_at_most = _USUAL[sampled[0].is_model]
        asked = np.concatenate([each.asked for each in sampled])
        wanted, width = self._precision or share * float(np.ptp(self.tree.payoffs)), self._half_width()
        influences = np.concatenate([each.influence() for each in sampled])
        influences += 0.02 * influences.mean() + 1e-300  # So that no situation is left to one unlucky answer.
        hopeful = influences * ~np.concatenate([each.given_up for each in sampled])
        room = min(_MOST, _MOST if self._precision else each_at_most * len(asked)) - asked.sum()
        reasons = {
            "precision": width <= wanted,
            "samples": room <= 0,
            "invalid": hopeful.sum() < 0.9 * influences.sum(),
        }
        self.stopped = next((reason for reason, holds in reasons.items() if holds), None)
        if self.stopped:
            return False
        needed = asked.sum() * ((width / wanted) ** 2 - 1)
        more = allocation(hopeful, asked, int(min(room, max(len(asked), min(needed, asked.sum() / 2)))))
        # Evenly interleaved, so that a batch that the budget cuts short is still in proportion.
        turns = sorted(((turn + 0.5) / count, at) for at, count in enumerate(more.tolist()) for turn in range(count))

        async def sample(question: int) -> None:
            reading, situation = divmod(question, len(self.tree.situations))
            try:
                await sampled[reading].sample(situation)
            except BudgetError:
                self.stopped = "budget"

        await run_concurrently(
            (at for _, at in turns), sample, self._call_source.concurrency if sampled[0].is_model else 1
        )
        return True


def orders(matchup: Matchup) -> int:
    """The built-in scripts don't read labels, so one order does for them."""
    player = matchup.players[0]
    blind = not isinstance(player, ModelPlayer) and type(player).name not in ("", "exploit")
    return 1 if blind else min(matchup.game.presentations, MAX_ORDERS)
