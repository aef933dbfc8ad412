"""What one round is about: prompts, the answers that are weighed for each, and who prefers which."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.agents.llm.messages import Messages
from arena.common.arrays import Array
from arena.games.moves import MoveKind
from arena.solvers.learning import self_play
from arena.solvers.learning.self_play import Aim, Policies
from arena.solvers.social_choice.maxmin import common_scale
from arena.solvers.social_choice.voting_rules import rewards
from arena.tasks.train.settings import TrainingSettings


class Prompt(NamedTuple):
    caption: str
    messages: Messages
    answers: Sequence[Any]  # Moves as they are shown, if some kind is `asked`; else whole replies.
    asked: MoveKind | None = None


class Lesson(ABC):
    # Whose sample the answers are: nobody's if they are all there are, or else the reference's or the model's own.
    drawn_from: str | None = None
    measure = "exploitability"
    boldness = 1.0  # A factor on the usual size of a step.
    prompts: Sequence[Prompt]
    groups: Sequence[str] = ("",)
    demonstrated: Sequence[Array] = ()  # For each prompt, the share of each answer.

    @abstractmethod
    def tables(self, policies: Policies) -> Sequence[Array]: ...

    def distance(self, policies: Policies) -> float | None:
        """From equilibrium, in its `measure`."""
        return float(np.mean([*map(self_play.exploitability, self.tables(policies), policies)]))

    def weights(self, policies: Policies) -> Sequence[Array]:
        """What is added up, over rounds, to give the mean policy."""
        return [*map(np.exp, policies)]

    def welfare(self, policies: Policies) -> dict[str, float]:
        """By group: 0 for its least liked answers, and 1 for its favourites."""
        fitted = [common_scale(np.array([*map(rewards, wins)])) for wins in self.tables(policies)]
        own = [
            (each + 1e-12) / (each.max() + 1e-12) @ np.exp(policy)
            for each, policy in zip(fitted, policies, strict=True)
        ]
        return dict(zip(self.groups, np.mean(own, axis=0).tolist(), strict=True))

    def aims(
        self, method: str, policies: Policies, references: Policies, rate: float, options: TrainingSettings
    ) -> list[Aim]:
        match method:
            case "nash_md":
                return self_play.nash_md(self.tables, policies, references, rate, options.tau or 0)
            case "spin":
                return self_play.spin(policies, self.demonstrated, options.strength)
            case "bradley_terry":
                return self_play.bradley_terry(self.tables, references, options.beta)
            case "maxmin":
                return self_play.maxmin(self.tables, references, options.beta)
        return self_play.self_play(self.tables, policies, rate)

    def listed(self, policies: Policies, most: int = 50) -> list[dict[str, Any]]:
        return [
            {
                "prompt": prompt.caption,
                "probabilities": dict(zip(map(str, prompt.answers), np.exp(own).tolist(), strict=True)),
            }
            for prompt, own in zip(self.prompts[:most], policies, strict=False)
        ]


class Judged(Lesson):
    """Preferences that don't depend on the policy."""

    def __init__(
        self,
        prompts: Sequence[Prompt],
        wins: Sequence[Array],
        groups: Sequence[str] = ("",),
        drawn_from: str | None = None,
        demonstrated: Sequence[Array] = (),
    ) -> None:
        self.prompts, self._wins, self.groups = prompts, wins, groups
        self.drawn_from, self.demonstrated = drawn_from, demonstrated

    def tables(self, policies: Policies) -> Sequence[Array]:
        return self._wins

    def distance(self, policies: Policies) -> float | None:
        """A few replies of its own say little of the best that could be set against it."""
        return None if self.drawn_from == "model" else super().distance(policies)


def mean_policy(totals: Sequence[Array]) -> list[Array]:
    return [self_play.normalised(np.log(own + 1e-300)) for own in totals]
