"""What one round is about: prompts, the answers that are weighed for each, and who prefers which."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from arena.agents.llm.messages import Messages
from arena.common.arrays import Array
from arena.games.moves import MoveKind
from arena.solvers.learning import self_play
from arena.solvers.learning.self_play import Aim, Policies
from arena.solvers.social_choice.maxmin import common_scale
from arena.solvers.social_choice.voting_rules import rewards
from arena.tasks.train.findings import DistanceMeasure, MethodOutcome, PromptPolicy
from arena.tasks.train.settings import TrainingSettings

_LISTED_PROMPTS = 50

# Whose sample a prompt's answers are: the reference's, the model's own, or nobody's if they are all there are.
DrawnFrom = Literal["reference", "model"] | None


class Prompt(NamedTuple):
    caption: str
    messages: Messages
    answers: Sequence[Any]  # Moves as they are shown, if some kind is `asked`; else whole replies.
    asked: MoveKind | None = None


class Lesson(ABC):
    """Some prompts, with the preferences among their answers. A policy is those answers' log-probabilities."""

    drawn_from: DrawnFrom = None
    measure: DistanceMeasure = "exploitability"
    rate_factor = 1.0  # On the usual size of an exact step.
    prompts: list[Prompt]
    groups: Sequence[str] = ("",)
    demonstrated: list[Array]  # For each prompt, the share of each answer. Empty if there are no demonstrations.

    @abstractmethod
    def tables(self, policies: Policies) -> Sequence[Array]:
        """For each prompt, how often each group prefers each answer to each other."""

    def distance(self, policies: Policies) -> float | None:
        """How far the policies are from equilibrium, in the lesson's `measure`."""
        return float(np.mean([*map(self_play.exploitability, self.tables(policies), policies)]))

    def weights(self, policies: Policies) -> Sequence[Array]:
        """What is added up, over rounds, to give the mean policy."""
        return [*map(np.exp, policies)]

    def welfare(self, policies: Policies) -> dict[str, float]:
        """Each group's mean reward, where its least liked answers give 0 and its favourites 1."""
        by_prompt = []
        for wins, policy in zip(self.tables(policies), policies, strict=True):
            fitted = common_scale(np.array([*map(rewards, wins)]))
            by_prompt.append((fitted + 1e-12) / (fitted.max() + 1e-12) @ np.exp(policy))
        return dict(zip(self.groups, np.mean(by_prompt, axis=0).tolist(), strict=True))

    def aims(
        self, method: str, policies: Policies, references: Policies, rate: float, options: TrainingSettings
    ) -> list[Aim]:
        """Where one round of a method takes each prompt's policy."""
        match method:
            case "nash_md":
                return self_play.nash_md(self.tables, policies, references, rate, options.tau)
            case "spin":
                return self_play.spin(policies, self.demonstrated, options.strength)
            case "bradley_terry":
                return self_play.bradley_terry(self.tables, references, options.beta)
            case "maxmin":
                return self_play.maxmin(self.tables, references, options.beta)
        return self_play.self_play(self.tables, policies, rate)

    def listed(self, policies: Policies) -> list[PromptPolicy]:
        """The policies of the first prompts, as findings hold them."""
        listed = []
        for prompt, policy in zip(self.prompts[:_LISTED_PROMPTS], policies, strict=False):
            probabilities = dict(zip(map(str, prompt.answers), np.exp(policy).tolist(), strict=True))
            listed.append(PromptPolicy(prompt=prompt.caption, probabilities=probabilities))
        return listed

    def outcome(self, policies: Policies) -> MethodOutcome:
        welfare = self.welfare(policies) if len(self.groups) > 1 else None
        return MethodOutcome(distance=self.distance(policies), policy=self.listed(policies), welfare=welfare)


@dataclass
class JudgedLesson(Lesson):
    """A lesson whose preferences don't depend on the policy."""

    prompts: list[Prompt]
    wins: Sequence[Array]
    groups: Sequence[str] = ("",)
    drawn_from: DrawnFrom = None
    demonstrated: list[Array] = field(default_factory=list)

    def tables(self, policies: Policies) -> Sequence[Array]:
        return self.wins

    def distance(self, policies: Policies) -> float | None:
        # A few replies of the model's own say little of the best that could be set against it.
        return None if self.drawn_from == "model" else super().distance(policies)


def mean_policy(totals: Sequence[Array]) -> list[Array]:
    """The mean of the rounds' policies, from the sums of their `Lesson.weights`."""
    return [self_play.normalised(np.log(total + 1e-300)) for total in totals]
