"""One player in one game, read under every label order and framing, and sampled until its NashConv is known."""

from collections.abc import Sequence

import numpy as np

from arena.agents.llm.player import ModelPlayer
from arena.calls.sources import CallSource
from arena.common.arrays import Array
from arena.engine.matchup import Matchup
from arena.runner.reading import MAX_SAMPLES, MODEL_GOAL, SCRIPT_GOAL, read_all, sample_more
from arena.solvers.extensive.tree import Tree
from arena.stats.estimates import Estimate
from arena.stats.policies import allocation, estimates
from arena.tasks.audit.findings import StopReason
from arena.tasks.audit.reading import TreeReading

MAX_ORDERS = 36


class Subject:
    """The player under audit, with a reading for each framing and order of labels.

    `precision` is the half-width of NashConv's interval at which sampling stops, though not before each question
    that gets answers has been asked `least_samples` times.
    """

    def __init__(
        self,
        matchups: Sequence[Matchup],
        tree: Tree,
        call_source: CallSource,
        precision: float | None,
        least_samples: int = 1,
    ) -> None:
        self._tree, self._call_source, self._precision = tree, call_source, precision
        self._least_samples = least_samples
        self.readings = [
            TreeReading(matchup, order, tree, call_source) for matchup in matchups for order in range(orders(matchup))
        ]
        self.stopped: StopReason | None = None  # Why sampling ended.

    @property
    def has_answered(self) -> bool:
        """Whether it has made a legal move anywhere."""
        return any(reading.answered.any() for reading in self.readings)

    def estimates(self, reducible: bool = False) -> list[Estimate]:
        """NashConv, then each seat's gain, then each seat's best response. Each is a mean over the readings.

        With `reducible`, the intervals leave out what more samples would not narrow.
        """
        record = self._call_source.record
        # An audit of format 1 keeps its narrower intervals, since they decided which questions it asked.
        in_a_mean = len(self.readings) > 1 and not (record and record.began_in_format_1)
        errors = [reading.errors(in_a_mean, reducible) for reading in self.readings]
        return estimates(self._tree, [reading.policy for reading in self.readings], errors)

    def _half_width(self) -> float:
        nash_conv = self.estimates(reducible=True)[0]
        return (nash_conv["high"] - nash_conv["low"]) / 2

    async def read(self) -> None:
        """Ask each question once. Where a provider's list of tokens is too short for the precision, it is sampled."""
        await read_all(self.readings)
        is_sampled = any(reading.method == "sampled" for reading in self.readings)
        if self._precision and not is_sampled and self._half_width() > self._precision:
            for reading in self.readings:
                if reading.method == "top_logprobs":
                    await reading.read(score=False)

    async def refine(self) -> bool:
        """Take one more batch of samples, or return False if there is a reason to stop."""
        sampled = [reading for reading in self.readings if reading.method == "sampled"]
        if not sampled or self.stopped:
            return False
        asked = np.concatenate([reading.asked for reading in sampled])  # By question: reading, and then situation.
        answered = np.concatenate([reading.answered for reading in sampled])
        if (wanting := np.maximum(self._least_samples - asked, 0) * answered).any():
            return await self._sample(sampled, wanting)
        if self._precision:
            wanted_width, most_samples = self._precision, MAX_SAMPLES
        else:
            share_of_range, per_question = MODEL_GOAL if sampled[0].is_model else SCRIPT_GOAL
            wanted_width = share_of_range * float(np.ptp(self._tree.payoffs))
            most_samples = min(MAX_SAMPLES, per_question * len(asked))
        width = self._half_width()
        samples_left = most_samples - asked.sum()
        influences = np.concatenate([reading.influence() for reading in sampled])
        influences += 0.02 * influences.mean() + 1e-300  # So that no situation is left to one unlucky answer.
        answerable = influences * ~np.concatenate([reading.given_up for reading in sampled])
        if width <= wanted_width:
            self.stopped = "precision"
        elif samples_left <= 0:
            self.stopped = "samples"
        elif answerable.sum() < 0.9 * influences.sum():
            self.stopped = "invalid"
        else:
            # An interval narrows as the root of the number of moves, but may as the number of statements that agree.
            needed = asked.sum() * ((width / wanted_width) ** (1 if sampled[0].statements else 2) - 1)
            batch_size = int(min(samples_left, max(len(asked), min(needed, asked.sum() / 2))))
            return await self._sample(sampled, allocation(answerable, asked, batch_size))
        return False

    async def _sample(self, readings: Sequence[TreeReading], counts: Array) -> bool:
        """Ask each question so many more times. It returns True, as there may be more to ask."""
        if not await sample_more(readings, counts.tolist(), self._call_source.concurrency):
            self.stopped = "budget"
        return True


def orders(matchup: Matchup) -> int:
    """How many orders of the labels are read. The built-in scripts ignore labels, so one does for them."""
    player = matchup.players[0]
    reads_labels = isinstance(player, ModelPlayer) or type(player).name in ("", "exploit")
    return min(matchup.game.presentations, MAX_ORDERS) if reads_labels else 1
