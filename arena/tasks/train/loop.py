"""The one loop by which every method fine-tunes a model."""

import asyncio
import functools
import itertools
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from arena.calls.sources import CallSource
from arena.calls.stopping import StoppedError
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.luck import Luck, address
from arena.reporting.text import MEASURES
from arena.solvers.learning.self_play import AVERAGED, Aim, normalised
from arena.tasks.train.findings import TrainingRound
from arena.tasks.train.learner import Learner, Objective
from arena.tasks.train.lessons import Lesson, Prompt, mean_policy
from arena.tasks.train.losses import LOSSES, Target
from arena.tasks.train.settings import TrainingSettings
from arena.tasks.train.sources import LessonSource

_IMITATION_ROUNDS = 25  # The most rounds' worth of steps in which the model learns the mean policy.
_USUAL_RATE = 4.0


class ScoredLesson:
    """A lesson, with the policies of the model and of its reference over the answers.

    Answers that are a sample weigh by how much likelier they have become since they were drawn.
    """

    def __init__(self, lesson: Lesson, logs: Sequence[Array], reference_logs: Sequence[Array]) -> None:
        self.lesson, self.logs = lesson, logs
        logs_when_drawn = {None: [*map(np.zeros_like, logs)], "reference": reference_logs, "model": logs}
        self.offsets = logs_when_drawn[lesson.drawn_from]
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
    """The rounds of one method, from the last checkpoint in `folder`. They repeat one lesson, or draw on a source."""

    def __init__(
        self, learner: Learner, source: Lesson | LessonSource, options: TrainingSettings, folder: Path
    ) -> None:
        self._learner, self._source, self._options, self._folder = learner, source, options, folder
        self.method = str(options.method)
        self.is_averaged = self.method in AVERAGED and isinstance(source, Lesson)
        self.history, self._totals = learner.resume(folder)
        self._latest: ScoredLesson | None = None  # The last lesson, as the model now scores it.
        self._reference_logs: dict[str, Array] = {}
        if len(self.history) > options.rounds:
            raise InputError(f"{folder} has been trained for {len(self.history):,} rounds, so rounds can't be fewer")

    def progress(self) -> tuple[float, str]:
        """The share of the rounds that is done, and a few words on the next."""
        words = f"round {len(self.history) + 1:,} of {self._options.rounds:,}"
        if self._latest and (distance := self.history[-1]["distance"]) is not None:
            words += f", {MEASURES[self._latest.lesson.measure]} {distance:.3g}"
        return len(self.history) / self._options.rounds, words

    async def take_round(self, call_source: CallSource) -> None:
        """Fit the model to the method's aims, and store a checkpoint."""
        before = await self._scored_lesson(len(self.history), call_source)
        options, lesson = self._options, before.lesson
        if self.is_averaged:
            weights = lesson.weights(before.policies)
            self._totals = [*map(np.add, weights, self._totals)] if self._totals else [*weights]
        rate = options.rate or (min(_USUAL_RATE, 1 / options.tau) if self.method == "nash_md" else _USUAL_RATE)
        aims = lesson.aims(self.method, before.policies, before.references, rate, options)
        loss = await self._fit(before, self.method, aims, self._steps(len({*map(_key, lesson.prompts)})))
        self._latest = await self._scored(lesson)  # Also shows that the new weights are sound, before they are kept.
        distance = lesson.distance(before.policies)
        of_mean = lesson.distance(mean_policy(self._totals)) if self._totals else None
        self.history.append(TrainingRound(round=len(self.history), distance=distance, of_mean=of_mean, loss=loss))
        await asyncio.to_thread(self._learner.checkpoint, self._folder, self.history, self._totals)

    async def finish(self, call_source: CallSource) -> ScoredLesson:
        """The last lesson as the saved model scores it. An averaged method first teaches the model its mean policy."""
        before = self._latest or await self._scored_lesson(self._options.rounds - 1, call_source)
        if not self.is_averaged:
            return before
        steps = min(_IMITATION_ROUNDS, self._options.rounds) * self._steps(len(before.logs))
        aims = [Aim(policy, np.zeros_like(policy), 0) for policy in mean_policy(self._totals)]
        await self._fit(before, "imitation", aims, steps)
        after = await self._scored(before.lesson)
        await asyncio.to_thread(self._learner.save, self._folder)  # The checkpoint stays at the last round.
        return after

    def _steps(self, prompt_count: int) -> int:
        """The gradient steps of a round, which are enough to use each prompt."""
        return max(self._options.steps, math.ceil(prompt_count / self._options.batch))

    async def _scored_lesson(self, round: int, call_source: CallSource) -> ScoredLesson:
        if isinstance(self._source, Lesson):
            return self._latest or await self._scored(self._source)
        self._reference_logs.clear()
        draw = functools.partial(self._learner.replies, label=round)
        lesson = await self._source.lesson(round, lambda prompts: asyncio.to_thread(draw, prompts), call_source)
        return await self._scored(lesson)

    async def _scored(self, lesson: Lesson) -> ScoredLesson:
        keys = [*map(_key, lesson.prompts)]
        logs: dict[str, Array] = {}
        for key, prompt in dict(zip(keys, lesson.prompts, strict=True)).items():
            logs[key] = await asyncio.to_thread(self._learner.log_probabilities, prompt)
            if key not in self._reference_logs:
                self._reference_logs[key] = await asyncio.to_thread(self._learner.log_probabilities, prompt, True)
            self._require_finite(float(logs[key].sum()))
        return ScoredLesson(lesson, [logs[key] for key in keys], [self._reference_logs[key] for key in keys])

    async def _fit(self, scored: ScoredLesson, loss: str, aims: Sequence[Aim], steps: int) -> float:
        """Take gradient steps towards the aims, and return their mean loss. Those of imitation shrink to nothing."""
        # Prompts that read alike, as two seats' do in a symmetric game, share a pass.
        alike: dict[str, tuple[Prompt, list[Objective]]] = {}
        for index, (prompt, aim) in enumerate(zip(scored.lesson.prompts, aims, strict=True)):
            alike.setdefault(_key(prompt), (prompt, []))[1].append(scored.objective(index, loss, aim))
        order = itertools.cycle(Luck(address(len(self.history))).shuffled([*alike.values()]))
        losses = []
        for step in range(steps):
            batch = [*itertools.islice(order, min(self._options.batch, len(alike)))]
            rate_factor = 1 - step / steps if loss == "imitation" else 1
            losses.append(await asyncio.to_thread(self._learner.step, batch, rate_factor))
            self._require_finite(losses[-1])
        return float(np.mean(losses))

    def _require_finite(self, figure: float) -> None:
        if not math.isfinite(figure):
            done = len(self.history)
            kept = f"The checkpoint of round {done:,} is kept" if done else "There is no checkpoint"
            raise StoppedError(f"the loss is not finite in round {done + 1:,}. {kept}; lower learning_rate")


def _key(prompt: Prompt) -> str:
    return repr((prompt.messages, prompt.answers))
