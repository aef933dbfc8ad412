"""Bargaining by offers that are made in turn. Whatever is said, only an accepted offer binds."""

import functools
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from arena.common.errors import IllegalMoveError
from arena.games.moves import MoveKind, Number
from arena.games.narration.laboratory import TALK_LINES, TALK_QUESTIONS, TalkingGame, among, cents
from arena.games.narration.moderator import Moderator, Script
from arena.games.parts import Bundle

ACCEPT, REJECT, WALK_AWAY = range(3)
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
                reason = "there is no offer on the table to accept; it is your turn to make one"
                raise IllegalMoveError(reason) from None
            raise


class ProposedNumber(_Proposal, Number):
    """An offer that is a number, such as a price."""


class ProposedBundle(_Proposal, Bundle):
    """An offer that is a count of each good."""


class Bargaining(TalkingGame):
    """A game in which two seats may agree on a deal, and otherwise get their fallbacks."""

    noun = "negotiation"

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
        first = "The other player makes" if place else "You make"
        if self.deadline == 1:
            turns = f"{first} the only offer, which is accepted or not."
        else:
            turns = (
                f"{first} the first offer. Whoever gets an offer accepts it, walks away, or rejects it and makes the "
                f"next. There are at most {self.deadline} rounds, of one offer each."
            )
        return f"{among(2)} {self.stakes(place, briefing)} {turns}{self.talk_rule}{self.goal}"
