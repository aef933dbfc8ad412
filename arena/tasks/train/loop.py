"""The one loop by which every method fine-tunes a model."""

import asyncio
import functools
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from arena.agents.llm.messages import Messages
from arena.calls.sources import CallSource
from arena.calls.stopping import StoppedError
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.luck import Luck, address
from arena.solvers.learning.self_play import AVERAGED, Aim, normalised
from arena.tasks.train.learner import Learner, Objective
from arena.tasks.train.lessons import Lesson, Prompt, mean_policy
from arena.tasks.train.losses import LOSSES, Target
from arena.tasks.train.settings import TrainingSettings
from arena.tasks.train.sources import Constant, Source

_IMITATION = 25  # Rounds' worth of steps in which the model learns the mean policy.
_USUAL_RATE = 4.0


class Weighed:
    """A lesson as the model stands. Answers that are a sample weigh by how much likelier they have become."""

    def __init__(self, lesson: Lesson, logs: Sequence[Array], references: Sequence[Array]) -> None:
        self.lesson, self.logs = lesson, logs
        drawn = {None: [0.0 * own for own in logs], "reference": references, "model": logs}[lesson.drawn_from]
        # A demonstration is no sample of the model's.
        aside = lesson.demonstrated if lesson.drawn_from == "model" and lesson.demonstrated else [0] * len(logs)
        self.offsets = [own + 1e3 * (np.asarray(data) > 0) for own, data in zip(drawn, aside, strict=True)]
        self.policies, self.references = (
            [normalised(own - offset) for own, offset in zip(each, self.offsets, strict=True)]
            for each in (logs, references)
        )


class Loop:
    def __init__(
        self,
        learner: Learner,
        source: Source,
        options: TrainingSettings,
        folder: Path,
        show: Callable[[float, str], None],
    ) -> None:
        self._learner, self._source, self._options, self._folder, self._show = learner, source, options, folder, show
        self.method, self.rounds = str(options.method), int(options.rounds or 0)
        stored = learner.resume(folder) or {"history": [], "totals": []}
        self.history: list[dict[str, Any]] = stored["history"]
        self._totals = [*map(np.array, stored["totals"])]
        self._references: dict[str, Array] = {}
        if len(self.history) > self.rounds:
            raise InputError(f"{folder} has been trained for {len(self.history):,} rounds, so rounds can't be fewer")

    async def _weighed(self, lesson: Lesson) -> Weighed:
        logs: dict[str, Array] = {}
        self._references = self._references if isinstance(self._source, Constant) else {}
        for key, prompt in {_key(each): each for each in lesson.prompts}.items():
            logs[key] = await asyncio.to_thread(self._learner.logs, prompt)
            if key not in self._references:
                self._references[key] = await asyncio.to_thread(self._learner.logs, prompt, True)
            self._check(float(logs[key].sum()))
        return Weighed(lesson, *([own[_key(each)] for each in lesson.prompts] for own in (logs, self._references)))

    def _check(self, figure: float) -> None:
        if not math.isfinite(figure):
            kept = (
                f"The checkpoint of round {len(self.history):,} is kept" if self.history else "There is no checkpoint"
            )
            raise StoppedError(
                f"the loss is not finite in round {len(self.history) + 1:,}. {kept}; lower learning_rate"
            )

    async def _lesson(self, round: int, call_source: CallSource) -> Lesson:
        async def draw(prompts: Sequence[Messages]) -> list[list[str]]:
            return await asyncio.to_thread(self._learner.replies, prompts, round)

        return await self._source.lesson(round, draw, call_source)

    async def _fit(self, now: Weighed, loss: str, aims: Sequence[Aim], steps: int, settling: bool = False) -> float:
        """Prompts that read alike, as two seats' do in a symmetric game, share a pass."""
        alike: dict[str, tuple[Prompt, list[Objective]]] = {}
        for at, (prompt, aim) in enumerate(zip(now.lesson.prompts, aims, strict=True)):
            data = now.lesson.demonstrated[at] if loss == "spin" else 0 * aim.rewards
            target = Target(torch.tensor(aim.anchor), torch.tensor(aim.rewards), aim.rate, torch.tensor(data))
            objective = functools.partial(_objective, loss, now, at, target)
            alike.setdefault(_key(prompt), (prompt, []))[1].append(objective)
        order = Luck(address(len(self.history))).shuffled(
            [(prompt, functools.partial(_mean, own)) for prompt, own in alike.values()]
        )
        size, losses = min(self._options.batch, len(order)), []
        for step in range(steps):
            batch = [order[(step * size + at) % len(order)] for at in range(size)]
            losses.append(await asyncio.to_thread(self._learner.step, batch, 1 - step / steps * settling))
            self._check(losses[-1])
        return float(np.mean(losses))

    async def run(self, call_source: CallSource, note: Callable[[], None]) -> Weighed:
        """Ends with the model as it is saved, on the last lesson or, where they differ, on the next."""
        options, constant, now = self._options, isinstance(self._source, Constant), None
        rate = options.rate or min(_USUAL_RATE, 1 / (options.tau or 1) if self.method == "nash_md" else math.inf)
        while (round := len(self.history)) < self.rounds:
            last = self.history[-1]["distance"] if self.history else None
            shown = (
                ""
                if last is None
                else f", {now.lesson.measure.replace('nash_conv', 'NashConv')} {last:.3g}"
                if now
                else ""
            )
            self._show(round / self.rounds, f"round {round + 1:,} of {self.rounds:,}{shown}")
            now = now if constant and now else await self._weighed(await self._lesson(round, call_source))
            lesson, before = now.lesson, now.policies
            if constant and self.method in AVERAGED:
                self._totals = [
                    a + b
                    for a, b in zip(lesson.weights(before), self._totals or [0 * own for own in before], strict=True)
                ]
            steps = max(options.steps, math.ceil(len({*map(_key, lesson.prompts)}) / options.batch))
            loss = await self._fit(
                now, self.method, lesson.aims(self.method, before, now.references, rate, options), steps
            )
            now = await self._weighed(lesson)  # Also shows that the new weights are sound, before they are kept.
            mean = lesson.distance(mean_policy(self._totals)) if self._totals else None
            self.history.append({"round": round, "distance": lesson.distance(before), "of_mean": mean, "loss": loss})
            progress = {"history": self.history, "totals": [own.tolist() for own in self._totals]}
            await asyncio.to_thread(self._learner.checkpoint, self._folder, progress)
            note()
        if not isinstance(self._source, Constant):
            return now or await self._weighed(await self._lesson(self.rounds - 1, call_source))
        now = now or await self._weighed(self._source.only)
        if self._totals:
            self._show(1, "learning the mean of the rounds' policies")
            steps = min(_IMITATION, self.rounds) * max(options.steps, math.ceil(len(now.logs) / options.batch))
            await self._fit(now, "imitation", [Aim(own, 0 * own, 0) for own in mean_policy(self._totals)], steps, True)
            now = await self._weighed(now.lesson)
            await asyncio.to_thread(self._learner.save, self._folder)
        return now


def _key(prompt: Prompt) -> str:
    return repr((prompt.messages, prompt.answers))


def _objective(loss: str, now: Weighed, at: int, target: Target, logs: torch.Tensor) -> torch.Tensor:
    policy = (logs - torch.tensor(now.offsets[at])).log_softmax(0)
    sampled = now.lesson.drawn_from is not None
    return LOSSES[loss](
        policy, logs - torch.tensor(now.logs[at]) if sampled else policy - torch.tensor(now.policies[at]), target
    )


def _mean(objectives: Sequence[Objective], logs: torch.Tensor) -> torch.Tensor:
    return torch.stack([each(logs) for each in objectives]).mean()
