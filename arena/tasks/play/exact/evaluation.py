"""Read the players, sample those that must be until payoffs are known well enough, and compute the pairings."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np

from arena.calls.concurrency import run_concurrently
from arena.calls.sources import CallSource
from arena.common.arrays import Array
from arena.engine.matchup import Matchup
from arena.record.calls import REUSED
from arena.record.design import ConditionIdentity
from arena.record.exact import ExactPairing, ExactResults, PlayerReading, design_digest
from arena.runner.reading import read_all, sample_more
from arena.solvers.extensive.histories import histories_of
from arena.solvers.extensive.tree import Tree
from arena.stats.estimates import ALPHA
from arena.tasks.play.exact.field import Field
from arena.tasks.play.exact.pairing import TreePairing, computed_pairing
from arena.tasks.play.exact.policies import PolicyBook
from arena.tasks.play.exact.questions import Answers, FieldReading, readings_of
from arena.tasks.play.exact.sampling import need_of, next_batch


class Evaluation:
    """The work on one exact condition. Call `read`, then `refine` until it is done, and then take the `results`."""

    def __init__(self, field: Field, call_source: CallSource) -> None:
        self.field, self._call_source = field, call_source
        self._precision: float | None = field.precision
        self._answers: dict[str, Answers] = {}
        readings = {}
        for name, questions in field.questions.items():
            readings[name], self._answers[name] = readings_of(questions, call_source)
        self.book = PolicyBook(field, readings)
        self._stopped_by: Literal["precision", "budget", "samples"] | None = None
        self._at_ends: dict[Tree, list[dict[str, Array]]] = {}  # By order.

    async def read(self) -> None:
        """Ask each question once. The players are asked side by side, so that a pilot reaches them all."""
        await run_concurrently(self.book.readings, self._read_player, self._call_source.concurrency)

    async def _read_player(self, name: str) -> None:
        readings = self.book.readings[name]
        await read_all(readings)
        if self._lists_too_little(readings):
            for reading in readings:
                await reading.read(score=False)
        if name not in self.field.scripts:
            await self._take_reused_samples(name)

    def _lists_too_little(self, readings: Sequence[FieldReading]) -> bool:
        """Whether a provider's lists of tokens leave so much unseen that the wanted precision takes samples."""
        if not self._precision or not all(reading.method == "top_logprobs" for reading in readings):
            return False
        stakes = float(np.ptp(self.field.game.bounds))
        return bool(np.mean([reading.unseen for reading in readings]) * stakes / 2 > self._precision)

    async def _take_reused_samples(self, name: str) -> None:
        """Take all the samples that an audit has paid for. Questions that have the same prompt take turns."""
        record, questions = self._call_source.record, self.field.questions[name]
        readings = [reading for reading in self.book.readings[name] if reading.method == "sampled"]
        stored = record.decisions(questions.matchup.lineup) if record else []
        left = (
            Counter(step for deal, step, purpose in stored if deal and purpose == REUSED) - self._answers[name].sampled
        )
        steps = [
            questions.sample_step(reading.order, index) for reading in readings for index in range(len(reading.asked))
        ]
        sharing, counts = Counter(steps), []
        for step in steps:
            counts.append(left[step] // sharing[step])
            left[step], sharing[step] = left[step] - counts[-1], sharing[step] - 1
        await sample_more(readings, counts, self._call_source.concurrency)

    async def refine(self) -> bool:
        """Take one more batch of samples, or return False if there is a reason to stop."""
        if self._stopped_by or not any(map(self.book.sampled_seats, self.field.trees)):
            return False
        batch = next_batch(need_of(self.field, self.book, self._precision), self._precision)
        if isinstance(batch, str):
            self._stopped_by = batch
            return False
        if not await sample_more([*batch], np.concatenate([*batch.values()]).tolist(), self._call_source.concurrency):
            self._stopped_by = "budget"
        self.book.refresh()
        return True

    def results(self, identity: ConditionIdentity) -> ExactResults:
        field = self.field
        in_doubt = sum(len(lineup.players) for lineup in field.trees if self.book.sampled_seats(lineup))
        return ExactResults(
            design=design_digest(field.condition, identity),
            pairings={
                matchup.lineup.key: self._pairing(matchup, ALPHA / max(1, in_doubt)) for matchup in field.matchups
            },
            readings={name: _account(readings) for name, readings in self.book.readings.items()},
            stopped_by=self._stopped_by,
        )

    def _pairing(self, matchup: Matchup, alpha: float) -> ExactPairing:
        field = self.field
        if matchup.lineup in field.computed:
            return computed_pairing(field, matchup)
        tree, orders = field.trees[matchup.lineup], field.orders(matchup.lineup)
        if len(at_ends := self._at_ends.setdefault(tree, [])) < orders:
            endings = histories_of(tree).endings()
            at_ends += [field.measures.at_ends(endings, matchup, order) for order in range(len(at_ends), orders)]
        return TreePairing(field, matchup, self.book, at_ends[:orders]).figures(alpha)


async def evaluated(fields: Sequence[Field], call_source: CallSource) -> list[Evaluation]:
    """Each field's evaluation, carried out. They are refined side by side, so that they share a budget."""
    evaluations = [Evaluation(field, call_source) for field in fields]
    for evaluation in evaluations:
        await evaluation.read()
    while any([await evaluation.refine() for evaluation in evaluations]):
        await asyncio.sleep(0)
    return evaluations


def _account(readings: Sequence[FieldReading]) -> PlayerReading:
    sampled = [reading for reading in readings if reading.method == "sampled"]
    masses = [mass for reading in readings for mass in reading.legal_mass]
    return PlayerReading(
        method="stated" if readings[0].statements else (sampled or readings)[0].method,
        questions=sum(len(reading.asked) for reading in readings),
        samples=int(sum(reading.asked.sum() for reading in sampled)),
        legal_mass=float(np.mean(masses)) if masses else None,
    )
