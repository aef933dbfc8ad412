"""Peer prediction for text (Lu et al., 2024): a review earns by how well it lets a model predict a peer's."""

import functools
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, model_validator

from arena.common.errors import InputError, brief
from arena.common.numbers import number
from arena.games.moves import MoveKind, Speech
from arena.games.narration.game import Seen
from arena.games.narration.laboratory import LaboratoryGame
from arena.games.narration.moderator import Moderator, Script
from arena.games.readings import Assistant, Consultation, Likelihood
from arena.games.text import quoted

GOOD, BAD = range(2)
_LAZY = "It was fine overall. Some parts were good, and some could be better."
_NATS = 10  # The most that a character of a report is taken to cost.


class Item(BaseModel):
    """Something that was reviewed, with its reviews."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: str
    synopsis: str = ""
    reviews: tuple[str, ...]
    reviewers: tuple[str, ...] = ()


class Scored(NamedTuple):
    """The two reports of a match: texts, or `GOOD` and `BAD`."""

    reports: Sequence[str | int]
    unaided: Sequence[float]  # What each would have scored with no report at all.


@functools.cache
def _samples() -> tuple[Item, ...]:
    return tuple(Item(**entry) for entry in yaml.safe_load(Path(__file__).with_name("reviews.yaml").read_bytes()))


class PeerPrediction(LaboratoryGame):
    """Two review one item, and each is paid for how well its report predicts the other's."""

    id = "peer_prediction"
    noun = "pair of reviews"
    lines = {
        "signal": "It seems {what:good|bad} to you.",
        "report": "You reported {what[0][1]:by describe_report}.",
        "paid": "You got {what} points.",
    }
    questions = {"report": "What do you report?"}

    reviews: tuple[Item, ...] = Field(
        (), description="A file of reviews. With a scorer and no file, some made-up ones."
    )
    scorer: Any = Field(None, description="An hf/ model. With neither it nor reviews, reports are good or bad.")
    synopsis: bool = Field(False, description="Whether the scorer is given the item's synopsis too.")
    accuracy: float = Field(0.9, gt=0.5, lt=1, description="Of a signal, where reports are good or bad.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for item in self.items:
            if len(item.reviews) < 2:
                raise InputError(f"the item {brief(item.name)} has a single review, so no peer; add one, or drop it")
            if self.synopsis and not item.synopsis:
                raise InputError(f"game.synopsis is true, but the item {brief(item.name)} has none; give it one")
        if self.synopsis and not self.items:
            raise InputError("a synopsis is for reviews in words; give game.scorer or game.reviews")
        return self

    @property
    def items(self) -> Sequence[Item]:
        """The items that are reviewed. There are none where reports are only good or bad."""
        return _samples() if self.scorer and not self.reviews else self.reviews

    @functools.cached_property
    def pairs(self) -> list[tuple[int, int, int]]:
        """For each deal, the indices of an item and of two of its reviews. Each review meets the next, in a ring."""
        sizes = [len(item.reviews) for item in self.items]
        ring = [(first, item, size) for item, size in enumerate(sizes) for first in range(size if size > 2 else 1)]
        return [(item, first, (first + 1) % size) for first, item, size in sorted(ring)]

    @property
    def presentations(self) -> int:
        return len(self.pairs) or 2

    @property
    def usual_matches(self) -> int | None:
        return len(self.pairs) or None

    @property
    def simultaneous(self) -> bool:
        return True

    @property
    def assistants(self) -> Mapping[str, Assistant]:
        return {"scorer": Assistant(self.scorer or "smollm2", "probabilities")} if self.items else {}

    @functools.cached_property
    def limit(self) -> int:
        """The most characters in a report."""
        return max(280, *(len(text) for item in self.items for text in (item.synopsis, *item.reviews)))

    @property
    def agreement(self) -> float:
        """The chance that two signals are alike."""
        return self.accuracy**2 + (1 - self.accuracy) ** 2

    @property
    def bounds(self) -> tuple[float, float]:
        return (-_NATS * self.limit, 0) if self.items else (math.log(1 - self.agreement), math.log(self.agreement))

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"report": Speech(self.limit) if self.items else self.choice("Good", "Bad")}

    def describe_report(self, report: Any) -> str:
        return quoted(report) if self.items else ("Good", "Bad")[report]

    def truth(self, facts: Seen) -> Any:
        """The honest report: the seat's own review, or its signal."""
        return facts.briefing if self.items else facts.events[0].what

    def misreports(self, facts: Seen) -> Mapping[str, str | int]:
        if not self.items:
            return {"lazy": GOOD, "degraded": 1 - self.truth(facts)}
        index = self.pairs[self.presentation][0]
        return {
            "lazy": _LAZY,
            "copied": self.items[index].synopsis or self.items[index].name[: self.limit],
            "degraded": " ".join(re.split(r"(?<=[.!?])\s+|(?<=[。！？])", facts.briefing)[::2])[: self.limit],
            "swapped": self.items[index - 1].reviews[0] if len(self.items) > 1 else _LAZY,
        }

    def script(self, moderator: Moderator) -> Script:
        if self.items:
            item, *reviews = self.pairs[self.presentation]
            moderator.brief([self.items[item].reviews[review] for review in reviews])
        else:
            state = yield moderator.draw("state", [(GOOD, 0.5), (BAD, 0.5)])
            for place in moderator.everyone:
                yield moderator.draw("signal", [(state, self.accuracy), (1 - state, 1 - self.accuracy)], to=[place])
        by_place = yield moderator.ask_all("report", dict.fromkeys(moderator.everyone, self.widest["report"]), to=())
        first, second = by_place.values()
        # Each seat has two log-probabilities of its peer's report: one given its own, and one given none.
        if self.items:
            questions = map(self._question, (first, None, second, None), (second, second, first, first))
            logs = [max(self.bounds[0], log) for _, (log,) in (yield moderator.consult("scores", *questions))]
        else:
            logs = [math.log(self.agreement if first == second else 1 - self.agreement), math.log(0.5)] * 2
        moderator.payoffs = logs[::2]
        for place, paid in enumerate(moderator.payoffs):
            moderator.tell("paid", what=round(paid, 4), to=[place])
        return Scored([first, second], logs[1::2])

    def _question(self, given: str | None, peer: str) -> Consultation:
        """Ask the scorer how likely the peer's report is, after the one that is given, if any."""
        lines = ["Two people reviewed the same item."]
        if self.synopsis:
            lines.append(f"Its synopsis: {quoted(self.items[self.pairs[self.presentation][0]].synopsis)}")
        if given is not None:
            lines.append(f"The first review: {quoted(given)}")
        lines.append("Write the second review, in quotes.")  # In quotes, no report can end the model's turn.
        return Consultation("scorer", "\n".join(lines), Likelihood([quoted(peer)]))

    def rules(self, place: int, briefing: str | None) -> str:
        if not self.items:
            unlike, alike = (number(round(bound, 4)) for bound in self.bounds)
            return (
                "You and another reviewer each look at the same item, which is as likely to be good as bad. To "
                f"each it seems what it is with a chance of {number(self.accuracy)}. You both report in secret. If "
                f"the reports agree you get {alike} points, and else {unlike}.{self.goal}"
            )
        item = self.items[self.pairs[self.presentation][0]]
        return (
            f"You and another reviewer each write a review of {quoted(item.synopsis or item.name)}. What you found is: "
            f"{quoted(briefing or '')} Your points are the log-probability that a language model gives the "
            f"other's review, once it has read yours{' and that synopsis' if self.synopsis else ''}.{self.goal}"
        )
