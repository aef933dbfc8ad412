"""Mediation (Monderer and Tennenholtz, 2009)."""

import functools
from collections.abc import Mapping, Sequence

from arena.common.errors import InputError
from arena.games.cooperation.voting import Proposal, Voted
from arena.games.labels import label_key
from arena.games.matrix.table import Profile
from arena.games.moves import Choice, MoveKind
from arena.games.narration.moderator import Moderator, Script

DELEGATE = "Delegate"


class Mediator(Voted):
    """A symmetric matrix game in which seats vote on a mediator, to which each may then leave its move.

    A proposal has the mediator's move for each number of seats that delegate, from 1.
    """

    id = "mediator"
    setting = "with a mediator"
    lines = {
        **Voted.lines,
        "clause": "Proposals follow for the case that {what:by delegating}.",
        "propose": "You proposed {what[0][1]:by label}.",
        "move": "Choices. {what:each by label}.",
    }
    questions = {**Voted.questions, "propose": "What should the mediator choose in that case?"}
    phrases = {
        **Voted.phrases,
        "mediated": "The game has one round, and a mediator. A player may choose {delegate} in place of a move, and "
        "the mediator then moves for them. It makes the same move for all who delegate, which depends only on how "
        "many they are. The players settle beforehand what it does. {vote}",
        "one_delegates": "exactly 1 of the {seats} players delegates",
        "some_delegate": "exactly {count} of the {seats} players delegate",
        "clause": "if {case}, the mediator chooses {move}",
        "delegate": DELEGATE,
    }

    @property
    def delegate(self) -> int:
        """The move that leaves the choice to the mediator."""
        return len(self.moves)

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        choice, word = self.choice, self.say("delegate")
        if {label_key(DELEGATE), label_key(word)} & {*map(label_key, (*choice.labels, *choice.shown))}:
            raise InputError(f"game.mechanism=mediator adds the move {word}, which {self.base.title} has; rename it")
        order = (self.delegate, *choice.legal) if self.is_reversed else (*choice.legal, self.delegate)
        move = Choice((*choice.labels, DELEGATE), (*choice.shown, word), order)
        return {"propose": choice, "approve": self.yes_or_no, "move": move}

    @property
    def clauses(self) -> Sequence[int]:
        return range(self.seats)

    def carried_out(self, plan: Proposal, choices: Profile) -> Profile:
        """The moves of the matrix game, once the mediator has moved for those who delegate."""
        count = choices.count(self.delegate)
        return tuple(plan[count - 1] if choice == self.delegate else choice for choice in choices)

    def script(self, moderator: Moderator) -> Script:
        plan = yield from self.vote(moderator)
        choices = yield moderator.ask_all("move", dict.fromkeys(moderator.everyone, self.widest["move"]))
        return self.settle(moderator, self.carried_out(plan, tuple(choices.values())), self.table)

    def explained(self) -> str:
        return self.say("mediated", delegate=self.label(self.delegate), vote=self.say("vote"))

    def label(self, move: int) -> str:
        return str(self.widest["move"].show(move))

    def delegating(self, index: int) -> str:
        return self.say("some_delegate" if index else "one_delegates", count=index + 1, seats=self.seats)

    def clause(self, index: int, answer: int) -> str:
        return self.say("clause", case=self.delegating(index), move=self.label(answer))
