"""Creators against generative AI: the generalised Tullock contest of Yao et al. (2024), arXiv 2402.15467."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, JsonValue, model_validator

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.common.numbers import number
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Number
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.laboratory import LaboratoryGame, cents
from arena.games.narration.moderator import Event, Moderator, Script
from arena.games.parts import Amounts
from arena.games.text import series

Flags = NDArray[np.bool_]
_Copies = int | NDArray[Any]  # Of the AI's output. An array holds several cases at once.

_WAYS = ("Hand", "AI")
_SMALLEST, _LARGEST = 1e-9, 1e9  # Of a cost, an audience and an output.
_MAX_TOPICS = 20


class Profile(NamedTuple):
    """What everyone does in a round."""

    outputs: Array  # By creator and topic. An adopter's are 0.
    adopted: Flags


class CreatorContest(LaboratoryGame):
    """Creators compete for an audience with an AI that learns from them, as their rival or as their tool."""

    id = "creator_contest"
    noun = "contest"
    lines = {
        "round": "Round {what}.",
        "way": "You chose to {what[0][1]:work by hand|use the AI}.",
        "output": "Output by hand. {what:each by describe_amounts}.",
        "adopters": "The AI was used by {what:names}.",
        "result": "The AI's output was {what[1]:by describe_amounts}. You got {what[0]} points.",
    }
    questions = {"way": "Do you work by hand, or use the AI?", "output": "How much do you make?"}

    size: int = Field(3, alias="seats", ge=2, le=2000)
    rounds: int = Field(1, ge=1, le=1000)
    ai: Literal["rival", "tool"] = Field("rival", description="An outsider, or what any creator may switch to.")
    ai_strength: float = Field(1.0, ge=0, le=10**6, description="The AI's output when that of humans is 1.")
    ai_learning: float = Field(0.5, ge=0, le=1, description="The power of human output in the AI's output.")
    crowding: float = Field(0.9, gt=0, le=1, description="The power of human output in a topic's competition.")
    audience: tuple[float, ...] = Field((100.0,), description="One number for each topic.")
    costs: tuple[float, ...] = Field((), description="One for each creator, or one for all.")
    cost_ratio: float = Field(4.0, ge=1, le=10**6, description="Without `costs`, they rise from 1 to this.")
    cost_power: float = Field(1.5, ge=1, le=10, description="The power of a creator's output in what it pays.")

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        """Take a number as a list of one, and the length of a list of costs as the number of seats."""
        if not isinstance(given, Mapping):
            return given
        lists = {key: [given[key]] for key in ("costs", "audience") if isinstance(given.get(key), int | float)}
        costs = given.get("costs")
        seats = {"seats": len(costs)} if isinstance(costs, list | tuple) and len(costs) > 1 else {}
        return {**seats, **given, **lists}

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, values in (("costs", self.costs), ("audience", self.audience)):
            if wrong := [value for value in values if not _SMALLEST <= value <= _LARGEST]:
                raise InputError(f"game.{name} holds {wrong[0]:g}; each must be positive, from 1e-9 to 1e9")
        if not 1 <= len(self.audience) <= _MAX_TOPICS:
            raise InputError(f"game.audience needs one number for each topic, and 1 to {_MAX_TOPICS} topics")
        if len(self.costs) not in (0, 1, self.size):
            raise InputError(f"game.costs has {len(self.costs)} costs for {self.size} seats; give one each, or one")
        if self.costs and self.cost_ratio != type(self).model_fields["cost_ratio"].default:
            raise InputError("game.costs and game.cost_ratio both set the costs; give only one of them")
        if self.log_break_even.max() > math.log(_LARGEST):
            raise InputError(
                "a creator could profit from an output above 1e9; lower game.audience, or raise game.costs, "
                "game.cost_power or game.crowding"
            )
        return self

    @property
    def seats(self) -> int:
        return self.size

    @property
    def simultaneous(self) -> bool:
        return self.ai == "rival"

    @functools.cached_property
    def unit_costs(self) -> Array:
        """Each creator's cost factor. Those that are spread out are rounded, so that the rules can state them."""
        if self.costs:
            return np.resize(np.array(self.costs), self.size)
        return np.array([float(f"{cost:.6g}") for cost in np.geomspace(1, self.cost_ratio, self.size)])

    @functools.cached_property
    def log_break_even(self) -> Array:
        """By topic, the log of the output past which even the cheapest creator, all alone, would make a loss."""
        return np.asarray(np.log(self.audience / self.unit_costs.min()) / (self.cost_power - 1 + self.crowding))

    @functools.cached_property
    def most(self) -> int:
        """The limit on a creator's output, which no best reply reaches."""
        return max(1, math.ceil(np.exp(self.log_break_even).sum()))

    @property
    def bounds(self) -> tuple[float, float]:
        loss = float(self.unit_costs.max()) * self.most**self.cost_power
        return -loss * self.rounds, sum(self.audience) * self.most ** (1 - self.crowding) * self.rounds

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        topics = [f"Topic {topic + 1}" for topic in range(len(self.audience))]
        output = Amounts(self.most, topics) if len(topics) > 1 else Number(0, self.most)
        return {"output": output, "way": self.choice(*_WAYS)} if self.ai == "tool" else {"output": output}

    def copies(self, adopted: Flags) -> int:
        """How many times the AI's output is on the market."""
        return int(adopted.sum()) if self.ai == "tool" else 1

    def generated(self, total: Array) -> Array:
        """What one copy of the AI makes of this much human output. Of nothing it makes nothing."""
        return np.where(total > 0, self.ai_strength * total**self.ai_learning, 0.0)

    def competition(self, total: Array, copies: _Copies) -> Array:
        """What divides a topic's audience. It is infinite where there is no human output, which pays nobody."""
        return np.where(total > 0, total**self.crowding + copies * self.generated(total), np.inf)

    def earned(self, outputs: Array, total: Array, copies: _Copies) -> Array:
        """The profit of each creator who works by hand, where the total includes its own outputs."""
        revenue = outputs / self.competition(total, copies) * self.audience
        return np.asarray((revenue - self.unit_costs[:, None] * outputs**self.cost_power).sum(axis=-1))

    def earned_with_ai(self, total: Array, copies: _Copies) -> Array:
        """The profit of a creator who uses the AI."""
        return np.asarray((self.generated(total) / self.competition(total, copies) * self.audience).sum(axis=-1))

    def profits(self, profile: Profile) -> Array:
        total = profile.outputs.sum(axis=0)
        copies = self.copies(profile.adopted)
        by_hand = self.earned(profile.outputs, total, copies)
        return np.where(profile.adopted, self.earned_with_ai(total, max(copies, 1)), by_hand)

    def script(self, moderator: Moderator) -> Script:
        """Play the rounds, and return the `Profile` of each. Nobody learns who adopts until all outputs are chosen."""
        tool = self.ai == "tool"
        played = []
        for moderator.round in range(1, self.rounds + 1):
            if self.rounds > 1:
                moderator.tell("round", what=moderator.round)
            profile = Profile(np.zeros((self.size, len(self.audience))), np.zeros(self.size, bool))
            if tool:
                ways = yield moderator.ask_all("way", dict.fromkeys(moderator.everyone, self.widest["way"]), to=())
                profile.adopted[:] = list(ways.values())
            if humans := [place for place in moderator.everyone if not profile.adopted[place]]:
                outputs = yield moderator.ask_all("output", dict.fromkeys(humans, self.widest["output"]), covert=tool)
                profile.outputs[humans] = np.reshape(list(outputs.values()), (len(humans), -1))
            if tool:
                moderator.tell("adopters", what=tuple(np.flatnonzero(profile.adopted).tolist()))
            generated = tuple(map(cents, self.copies(profile.adopted) * self.generated(profile.outputs.sum(axis=0))))
            for place, profit in enumerate(self.profits(profile).tolist()):
                moderator.payoffs[place] += profit
                moderator.tell("result", what=(cents(profit), generated), to=[place])
            played.append(profile)
        return played

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> dict[int, int] | None:
        adopters = next((what for kind, _, what in coming if kind == "adopters"), None)
        return None if adopters is None else {place: int(place in adopters) for place in range(self.size)}

    def describe_amounts(self, values: float | Sequence[float]) -> str:
        return series("and", map(number, values)) if isinstance(values, Sequence) else number(values)

    def rules(self, place: int, briefing: None) -> str:
        costs = self.unit_costs.tolist()
        audiences = self.describe_amounts(self.audience)
        scope = " for all topics" if len(self.audience) > 1 else ""
        topics = f"The audience is {audiences}."
        if len(self.audience) > 1:
            topics = (
                f"There are {len(self.audience)} topics, with audiences of {audiences}. What follows holds for each "
                "topic apart, and your points are added up."
            )
        generated = f"{number(self.ai_strength)} * S^{number(self.ai_learning)}"
        ai = (
            f"An AI learns from that and competes with you: its output A is {generated}."
            if self.ai == "rival"
            else f"Instead of working by hand, anyone may use an AI{scope}, which costs nothing and gives each user an "
            f"output of {generated}. A is the total output of its users. You learn who used it only after all have "
            "chosen."
        )
        name = f" You are {self.name(place)}." if self.size > 2 else ""
        rivals = (
            f"The other player's is {number(costs[1 - place])}."
            if self.size == 2
            else f"The players' factors, in order, are {self.describe_amounts(costs)}."
        )
        return (
            f"{self.company(self.rounds)}{name} You are all creators of content, and choose at the same time how "
            f"much to make by hand. {topics} S is the total made by hand. {ai} Each unit of your output earns "
            f"audience / (S^{number(self.crowding)} + A) points, or nothing if S is 0. Making x by hand costs you your "
            f"cost factor times x^{number(self.cost_power)} points. Your cost factor is {number(costs[place])}. "
            f"{rivals}{self.goal}"
        )

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{}, {"ai": "tool", "rounds": 2, "costs": [1, 3], "audience": [100, 40]}]
