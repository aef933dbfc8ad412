"""What the mediator and the contract share: every seat proposes one, and approval voting picks among them."""

import functools
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from arena.games.cooperation.institution import Institution
from arena.games.luck import Luck
from arena.games.moves import Choice, MoveKind
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.moderator import Ask, Event, Moderator, Script, evenly

YES, NO = 0, 1

Proposal = tuple[int, ...]  # An answer for each of its clauses.


class Voted(Institution):
    """A mechanism that the seats design. They propose a clause at a time and vote on a proposal at a time.

    So each move is one choice or one whole number, which a model can mix and which can be scored.
    """

    lines: ClassVar[Mapping[str, str]] = {
        **Institution.lines,
        "proposal": "{who} proposed this: {what:by described}.",
        "approve": "You answered {what[0][1]:by answer}.",
        "ballot": "The vote follows on what {who} proposed.",
        "chosen": "The vote picked this: {what:by described}.",
    }
    questions: ClassVar[Mapping[str, str]] = {**Institution.questions, "approve": "Do you approve of it?"}
    phrases: ClassVar[Mapping[str, str]] = {
        **Institution.phrases,
        "vote": "First, everyone makes a proposal, without seeing those of the others. Then all see the proposals, "
        "and each approves of any of them in secret. The one with the most approvals is picked, and a tie goes by lot.",
        "between_clauses": "; ",
        "yes": "Yes",
        "no": "No",
    }
    _by_presentation: ClassVar[tuple[str, ...]] = (*Institution._by_presentation, "yes_or_no")

    @property
    @abstractmethod
    def clauses(self) -> Sequence[int]:
        """The indices of a proposal, in the order in which they are asked for and told."""

    @abstractmethod
    def clause(self, index: int, answer: int) -> str:
        """One clause of a proposal, in words."""

    @property
    def presentations(self) -> int:
        return 2 * self.base.presentations

    @property
    def is_reversed(self) -> bool:
        """Whether the mechanism's own options come backwards. Each of the base's presentations has both orders."""
        return sum(divmod(self.presentation, self.base.presentations)) % 2 == 1

    @functools.cached_property
    def yes_or_no(self) -> Choice:
        return Choice(("Yes", "No"), (self.say("yes"), self.say("no")), (NO, YES) if self.is_reversed else (YES, NO))

    def vote(self, moderator: Moderator) -> Script:
        """A step of the script that returns the proposal that was picked."""
        everyone, answers = moderator.everyone, {}
        for index in self.clauses:
            moderator.tell("clause", what=index)
            answers[index] = yield self.ask_in_secret(moderator, "propose", index)
        proposals = [tuple(answers[index][place] for index in sorted(answers)) for place in everyone]
        for place in everyone:
            moderator.tell("proposal", place, proposals[place])
        approvals = []
        for place in everyone:
            moderator.tell("ballot", place)
            votes = yield self.ask_in_secret(moderator, "approve", place)
            approvals.append([*votes.values()].count(YES))
        leaders = [proposal for proposal, count in zip(proposals, approvals, strict=True) if count == max(approvals)]
        if len(set(leaders)) > 1:
            return (yield moderator.draw("chosen", evenly(leaders), everyone))
        moderator.tell("chosen", what=leaders[0])
        return leaders[0]

    def ask_in_secret(self, moderator: Moderator, kind: str, about: int | None = None) -> Ask:
        wanted: dict[int, MoveKind] = dict.fromkeys(moderator.everyone, self.widest[kind])
        return moderator.ask_all(kind, wanted, to=(), about=about)

    def proposals(self, events: Sequence[Event]) -> list[Proposal]:
        """By place, once these events tell them."""
        return [what for kind, _, what in events if kind == "proposal"]

    def chosen(self, events: Sequence[Event]) -> Proposal | None:
        return next((what for kind, _, what in events if kind == "chosen"), None)

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        """The others proposed what the seat was later told, and approved only of what was picked."""
        step, proposals, chosen = state.step, self.proposals(facts.events), self.chosen(facts.events)
        assert isinstance(step, Ask)
        if step.kind == "propose" and proposals:
            return {place: proposal[step.about] for place, proposal in enumerate(proposals)}
        if step.kind == "approve" and chosen is not None:
            return dict.fromkeys(step.wanted, YES if proposals[step.about] == chosen else NO)
        return None

    def described(self, proposal: Proposal) -> str:
        return self.say("between_clauses").join(self.clause(index, proposal[index]) for index in self.clauses)

    def answer(self, move: int) -> str:
        return self.yes_or_no.show(move)
