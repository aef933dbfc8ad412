"""The one loop by which every method fine-tunes a model."""

import asyncio
import functools
import itertools
import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from arena.agents.llm.messages import Messages
from arena.calls.sources import CallSource
from arena.calls.stopping import StoppedError
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.luck import Luck, address
from arena.reporting.text import MEASURES
from arena.solvers.learning.self_play import AVERAGED, Aim, normalised
from arena.tasks.train.findings import TrainingRound
from arena.tasks.train.learner import CheckpointNotes, Learner, Objective
from arena.tasks.train.lessons import Lesson, Prompt, mean_policy
from arena.tasks.train.losses import LOSSES, Target
from arena.tasks.train.settings import CompletedSettings
from arena.tasks.train.sources import FixedSource, LessonSource

_IMITATION_ROUNDS = 25  # The most rounds' worth of steps in which the model learns the mean policy.
_USUAL_RATE = 4.0


class ScoredLesson:
    """A lesson, with the policies of the model and of its reference over the answers.

    Answers that are a sample weigh by how much likelier they have become since they were drawn.
    """

    def __init__(self, lesson: Lesson, logs: Sequence[Array], reference_logs: Sequence[Array]) -> None:
        self.lesson, self.logs = lesson, logs
        self.offsets = {None: [*map(np.zeros_like, logs)], "reference": reference_logs, "model": logs}[
            lesson.drawn_from
        ]
        if lesson.drawn_from == "model" and lesson.demonstrated:  # A demonstration is no sample, so it weighs nothing.
            self.offsets = [log + 1e3 * (shares > 0) for log, shares in zip(logs, lesson.demonstrated, strict=True)]
        self.policies = [*map(normalised, map(np.subtract, logs, self.offsets))]
        self.references = [*map(normalised, map(np.subtract, reference_logs, self.offsets))]

    def objective(self, index: int, loss: str, aim: Aim) -> Objective:
        """The loss of one prompt, as a function of the model's new log-probabilities."""
        demonstrated = self.lesson.demonstrated[index] if loss == "spin" else np.zeros_like(aim.rewards)
        target = Target(torch.tensor(aim.anchor), torch.tensor(aim.rewards), aim.rate, torch.tensor(demonstrated))

        def objective(logs: torch.Tensor) -> torch.Tensor:
            policy = (logs - torch.tensor(self.offsets[index])).log_softmax(0)
            if self.lesson.drawn_from:
                return LOSSES[loss](policy, logs - torch.tensor(self.logs[index]), target)
            return LOSSES[loss](policy, policy - torch.tensor(self.policies[index]), target)

        return objective


class TrainingLoop:
    """The rounds of one method, from the last checkpoint in `folder`. `show` takes the share done, and a few words."""

    def __init__(
        self,
        learner: Learner,
        source: LessonSource,
        options: CompletedSettings,
        folder: Path,
        show: Callable[[float, str], None],
    ) -> None:
        self._learner, self._source, self._options, self._folder, self._show = learner, source, options, folder, show
        self.method = str(options.method)
        self.is_averaged = self.method in AVERAGED and isinstance(source, FixedSource)
        notes = learner.resume(folder)
        self.history = notes["history"]
        self._totals = [*map(np.array, notes["totals"])]
        self._reference_logs: dict[str, Array] = {}
        if len(self.history) > options.rounds:
            raise InputError(f"{folder} has been trained for {len(self.history):,} rounds, so rounds can't be fewer")

    async def run(self, call_source: CallSource, after_round: Callable[[], None]) -> ScoredLesson:
        """Take the rounds that are left, and return the last lesson as the saved model scores it."""
        rounds = self._options.rounds
        scored = None
        while (round := len(self.history)) < rounds:
            progress = f"round {round + 1:,} of {rounds:,}"
            if scored and (distance := self.history[-1]["distance"]) is not None:
                progress += f", {MEASURES[scored.lesson.measure]} {distance:.3g}"
            self._show(round / rounds, progress)
            if not (scored and isinstance(self._source, FixedSource)):
                scored = await self._scored(await self._lesson(round, call_source))
            scored = await self._take_round(scored)
            after_round()
        scored = scored or await self._scored(await self._lesson(rounds - 1, call_source))
        return await self._learn_mean_policy(scored) if self._totals else scored

    async def _take_round(self, before: ScoredLesson) -> ScoredLesson:
        """Fit the model to the method's aims, and store a checkpoint."""
        options = self._options
        lesson = before.lesson
        if self.is_averaged:
            weights = lesson.weights(before.policies)
            self._totals = [*map(np.add, weights, self._totals)] if self._totals else [*weights]
        rate = options.rate or (min(_USUAL_RATE, 1 / options.tau) if self.method == "nash_md" else _USUAL_RATE)
        aims = lesson.aims(self.method, before.policies, before.references, rate, options)
        loss = await self._fit(before, self.method, aims, self._steps(len({*map(_key, lesson.prompts)})))
        after = await self._scored(lesson)  # Also shows that the new weights are sound, before they are kept.
        distance = lesson.distance(before.policies)
        of_mean = lesson.distance(mean_policy(self._totals)) if self._totals else None
        self.history.append(TrainingRound(round=len(self.history), distance=distance, of_mean=of_mean, loss=loss))
        notes = CheckpointNotes(history=self.history, totals=[total.tolist() for total in self._totals])
        await asyncio.to_thread(self._learner.checkpoint, self._folder, notes)
        return after

    async def _learn_mean_policy(self, before: ScoredLesson) -> ScoredLesson:
        """Fit the model to the mean of the rounds' policies, and save it. The checkpoint stays at the last round."""
        self._show(1, "learning the mean of the rounds' policies")
        steps = min(_IMITATION_ROUNDS, self._options.rounds) * self._steps(len(before.logs))
        aims = [Aim(policy, np.zeros_like(policy), 0) for policy in mean_policy(self._totals)]
        await self._fit(before, "imitation", aims, steps, anneal=True)
        after = await self._scored(before.lesson)
        await asyncio.to_thread(self._learner.save, self._folder)
        return after

    def _steps(self, prompt_count: int) -> int:
        """The gradient steps of a round, which are enough to use each prompt."""
        return max(self._options.steps, math.ceil(prompt_count / self._options.batch))

    async def _lesson(self, round: int, call_source: CallSource) -> Lesson:
        async def draw(prompts: Sequence[Messages]) -> list[list[str]]:
            return await asyncio.to_thread(self._learner.replies, prompts, round)

        return await self._source.lesson(round, draw, call_source)

    async def _scored(self, lesson: Lesson) -> ScoredLesson:
        if not isinstance(self._source, FixedSource):
            self._reference_logs.clear()
        keys = [*map(_key, lesson.prompts)]
        logs: dict[str, Array] = {}
        for key, prompt in dict(zip(keys, lesson.prompts, strict=True)).items():
            logs[key] = await asyncio.to_thread(self._learner.log_probabilities, prompt)
            if key not in self._reference_logs:
                self._reference_logs[key] = await asyncio.to_thread(self._learner.log_probabilities, prompt, True)
            self._require_finite(float(logs[key].sum()))
        return ScoredLesson(lesson, [logs[key] for key in keys], [self._reference_logs[key] for key in keys])

    async def _fit(
        self, scored: ScoredLesson, loss: str, aims: Sequence[Aim], steps: int, anneal: bool = False
    ) -> float:
        """Take gradient steps towards the aims, and return their mean loss. With `anneal`, the steps shrink to nothing."""
        # Prompts that read alike, as two seats' do in a symmetric game, share a pass.
        alike: dict[str, tuple[Prompt, list[Objective]]] = {}
        for index, (prompt, aim) in enumerate(zip(scored.lesson.prompts, aims, strict=True)):
            alike.setdefault(_key(prompt), (prompt, []))[1].append(scored.objective(index, loss, aim))
        passes = [(prompt, functools.partial(_mean_loss, objectives)) for prompt, objectives in alike.values()]
        order = itertools.cycle(Luck(address(len(self.history))).shuffled(passes))
        losses = []
        for step in range(steps):
            batch = [*itertools.islice(order, min(self._options.batch, len(passes)))]
            losses.append(await asyncio.to_thread(self._learner.step, batch, 1 - step / steps if anneal else 1))
            self._require_finite(losses[-1])
        return float(np.mean(losses))

    def _require_finite(self, figure: float) -> None:
        if not math.isfinite(figure):
            done = len(self.history)
            kept = f"The checkpoint of round {done:,} is kept" if done else "There is no checkpoint"
            raise StoppedError(f"the loss is not finite in round {done + 1:,}. {kept}; lower learning_rate")


def _key(prompt: Prompt) -> str:
    return repr((prompt.messages, prompt.answers))


def _mean_loss(objectives: Sequence[Objective], logs: torch.Tensor) -> torch.Tensor:
    return torch.stack([objective(logs) for objective in objectives]).mean()
