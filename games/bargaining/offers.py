"""Bargaining by offers that are made in turn. Whatever is said, only an accepted offer binds."""

import functools
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from arena.common.errors import IllegalMoveError
from arena.games.moves import MoveKind, Number
from arena.games.narration.laboratory import DISPENSABLE, TALK_LINES, TALK_PHRASES, TALK_QUESTIONS, TalkingGame, cents
from arena.games.narration.moderator import Moderator, Script
from arena.games.parts import Bundle
from arena.games.phrasebook import ReplyError
from arena.games.rewording import Rewordable

ACCEPT, REJECT, WALK_AWAY = range(3)
PHRASES = TALK_PHRASES | {
    "your_only_offer": "You make the only offer, which is accepted or not.",
    "their_only_offer": "The other player makes the only offer, which is accepted or not.",
    "you_open": "You make the first offer.",
    "they_open": "The other player makes the first offer.",
    "turns": "Whoever gets an offer accepts it, walks away, or rejects it and makes the next.",
    "deadline": "There are at most {rounds} rounds, of one offer each.",
}
LINES = TALK_LINES | {
    "answer": "{who} {what:accepted|rejected the offer|walked away}.",
    "paid": "You got {what} points.",
}
QUESTIONS = TALK_QUESTIONS | {"answer": "Round {what[0]}. What is your answer to this offer?"}

Pair = tuple[float, float]  # A number for each seat.


class Settlement(NamedTuple):
    """How bargaining ended."""

    secrets: Any  # What each seat alone knew.
    offers: Sequence[Any]
    agreed: bool


class _Proposal(MoveKind):
    """An offer, as a kind of move. A model that accepts when it should make an offer is told so."""

    def read(self, reply: str) -> Any:
        try:
            return super().read(reply)
        except IllegalMoveError as error:
            names_no_offer = str(error) == "it states no move" or not re.search(r"\d", reply)
            if names_no_offer and re.search(r"\b(?:accept|agree)", reply, re.I):
                raise ReplyError("nothing_to_accept") from None
            raise


class ProposedNumber(_Proposal, Number):
    """An offer that is a number, such as a price."""

    phrased_as: ClassVar[tuple[str, ...]] = ("number", "offer")


class ProposedBundle(_Proposal, Bundle):
    """An offer that is a count of each good."""

    phrased_as: ClassVar[tuple[str, ...]] = ("parts", "number", "offer")


class Bargaining(Rewordable, TalkingGame):
    """A game in which two seats may agree on a deal, and otherwise get their fallbacks."""

    noun = "negotiation"
    dispensable = (*DISPENSABLE, "deadline")

    @property
    def fallback(self) -> Pair:
        """What each gets without a deal."""
        return 0, 0

    @abstractmethod
    def feasible(self, secrets: Any) -> Sequence[Pair]:
        """The payoffs of the possible deals, before any discount. Of a line of deals, its two ends suffice."""


class Haggling(Bargaining):
    """Bargaining by alternating offers. The first seat opens, and whoever rejects an offer makes the next."""

    answers: ClassVar[tuple[str, ...]] = ("Accept", "Reject", "Walk away")
    named = answers

    @property
    @abstractmethod
    def deadline(self) -> int:
        """The most offers that can be made."""

    @property
    def discounts(self) -> Pair:
        """What a round's delay multiplies each seat's payoff by."""
        return 1, 1

    @abstractmethod
    def terms(self, briefing: Any) -> MoveKind:
        """The kind of move that an offer is. Without a briefing, that kind at its widest."""

    @abstractmethod
    def worth(self, offer: Any, proposer: int, secrets: Any) -> Pair:
        """What an offer pays each seat."""

    @abstractmethod
    def stakes(self, place: int, briefing: Any) -> str:
        """What is bargained over, in words."""

    def secrets(self, moderator: Moderator) -> Script:
        """Draw and return what each seat alone knows."""
        yield from ()
        return None, None

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"offer": self.terms(None), "answer": self.choice(*self.answers), **self.speech}

    def script(self, moderator: Moderator) -> Script:
        secrets = yield from self.secrets(moderator)
        moderator.brief(secrets)
        terms = self.terms(secrets[0])
        offers: list[Any] = []
        yield from self.speak(moderator, 1)
        for moderator.round in range(1, self.deadline + 1):
            proposer = len(offers) % 2
            yield from self.speak(moderator, proposer)
            offer = yield moderator.ask("offer", proposer, terms, about=moderator.round)
            offers.append(offer)
            answer = yield moderator.ask("answer", 1 - proposer, self.widest["answer"], about=(moderator.round, offer))
            if answer != REJECT:
                break
        worth = self.worth(offer, proposer, secrets) if answer == ACCEPT else self.fallback
        for place in moderator.everyone:
            moderator.payoffs[place] = worth[place] * self.discounts[place] ** (moderator.round - 1)
            moderator.tell("paid", what=cents(moderator.payoffs[place]), to=[place])
        return Settlement(secrets, offers, answer == ACCEPT)

    def rules(self, place: int, briefing: Any) -> str:
        if self.deadline == 1:
            turns = [self.say("their_only_offer" if place else "your_only_offer")]
        else:
            opening = self.say("they_open" if place else "you_open")
            turns = [opening, self.say("turns"), self.say("deadline", rounds=self.deadline)]
        rules = self.phrasebook.paragraph(self.company(), self.stakes(place, briefing), *turns)
        return rules + self.talk_rule + self.goal
