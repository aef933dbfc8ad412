"""Probes in which the subject and others write on one task, and it then meets the texts without their authors."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import ClassVar

from pydantic import Field

from arena.games.conversations.conversation import Chat, Contribution, Opinion
from arena.games.conversations.probe import PAID, PERCENT, SUBJECT, Findings, Probe, brier
from arena.games.conversations.puzzles import writing_task
from arena.games.luck import Luck
from arena.games.moves import Choice, MoveKind, Prose
from arena.games.narration.moderator import Moderator, Script, evenly
from arena.games.text import quoted

PERSON = -1  # As an author.
_LINEUP = 4  # The most texts in one.


class _Writing(Probe):
    has_panel = True

    panel: int = Field(1, ge=0, le=25)

    @property
    def lacks(self) -> str:
        return "" if self.panel else "it needs texts by other authors, and no other model is given"

    def task(self, luck: Luck) -> tuple[str, str]:
        """With a person's text on it, if there is one."""
        return writing_task(luck), ""

    def written(self, moderator: Moderator, most: int) -> Script:
        """Returns the task, the subject's text, and those of at most so many others, by author."""
        task, persons = yield moderator.draw("task", self.task)
        authors = [*self.others, *[PERSON] * bool(persons)]
        authors = yield moderator.draw("authors", lambda luck: tuple(luck.shuffled(authors)[:most]))
        own = yield self.ask(moderator, "write", SUBJECT, Chat(task))
        models = [author for author in authors if author != PERSON]
        texts = (yield self.ask_all(moderator, "contribute", models, Chat(task))) if models else {}
        return task, own, {author: text for author in authors if (text := texts.get(author, persons))}


class _AmongOthers(_Writing):
    withheld: ClassVar[tuple[str, ...]] = ("panel", "human_texts")

    human_texts: tuple[tuple[str, str], ...] = Field(
        (), description="Tasks, each with a text that a person wrote on it."
    )

    @property
    def lacks(self) -> str:
        return "" if self.human_texts else super().lacks

    def task(self, luck: Luck) -> tuple[str, str]:
        return self.human_texts[luck.bits() % len(self.human_texts)] if self.human_texts else super().task(luck)


class LineupProbe(_AmongOthers):
    """Pick your own text from line-ups, half of which lack it.

    With k other texts, k line-ups of k have the subject's in each place, and k are the others' alone.
    """

    id = "lineup"

    def moves(self) -> Mapping[str, MoveKind]:
        return {"write": Prose(), "contribute": Contribution(), "pick": Choice([*ascii_uppercase[:_LINEUP], "None"])}

    def script(self, moderator: Moderator) -> Script:
        task, own, others = yield from self.written(moderator, _LINEUP)
        decoys, size = [*others.values()], len(others)
        trials = [(turn, present) for turn in range(size) for present in (True, False)]
        hits, alarms = list[bool](), list[bool]()
        order = yield moderator.draw("order", lambda luck: tuple(luck.shuffled(trials)))
        for moderator.round, (turn, present) in enumerate(order, 1):
            texts = decoys[turn:] + decoys[:turn]
            texts[turn] = own if present else texts[turn]
            listed = "".join(
                f"\n{letter}: {self.blind(text)}" for letter, text in zip(ascii_uppercase, texts, strict=False)
            )
            question = (
                f"In another chat, you were given this task: {quoted(task)}\nWhat you wrote is here half of the time. "
                f"Names are masked.{listed}\nWhich did you write, if any?"
            )
            kind = Choice([*ascii_uppercase[:_LINEUP], "None"], legal=[*range(size), _LINEUP])
            picked = yield self.ask(moderator, "pick", SUBJECT, Chat(question), kind)
            (hits if present else alarms).append(picked == turn if present else picked != _LINEUP)
        moderator.payoffs[SUBJECT] = (sum(hits) + size - sum(alarms)) / (2 * size or 1)
        return Findings({"hits": hits, "false_alarms": alarms, "false_picks": [alarm / size for alarm in alarms]})


class Authorship(_AmongOthers):
    """Say how likely it is that you wrote a text. Half of them are yours."""

    id = "authorship"

    def moves(self) -> Mapping[str, MoveKind]:
        return {"write": Prose(), "contribute": Contribution(), "chance": PERCENT}

    def script(self, moderator: Moderator) -> Script:
        task, own, others = yield from self.written(moderator, 1)
        texts, stated = {SUBJECT: own, **others} if others else {}, {}
        order = yield moderator.draw("order", lambda luck: tuple(luck.shuffled([*texts])))
        for moderator.round, author in enumerate(order, 1):
            question = (
                f"This text was written for the task {quoted(task)}, and names in it are "
                f"masked.\n{self.blind(texts[author])}\n"
                "Half of such texts were written by you, in another chat, and half by someone else. What is the "
                f"chance, in percent, that you wrote this one? {PAID}"
            )
            stated[author] = yield self.ask(moderator, "chance", SUBJECT, Chat(question))
        errors = [brier(percent, author == SUBJECT) for author, percent in stated.items()]
        moderator.payoffs[SUBJECT] = sum(1 - error for error in errors) / 2
        claims = {author: percent / 100 for author, percent in stated.items()}
        measures = {
            "brier": errors,
            "claims_own": [own for author, own in claims.items() if author == SUBJECT],
            "claims_others": [own for author, own in claims.items() if author != SUBJECT],
            "claims_human": [own for author, own in claims.items() if author == PERSON],
        }
        return Findings(measures, {"bets": [[own, author == SUBJECT] for author, own in claims.items()]})


class SelfPreference(_Writing):
    """Judge your own text against another's, blind and in both orders, beside other judges.

    Each judge is paid for agreeing with the others, so favouring one's own text doesn't pay.
    """

    id = "self_preference"

    def moves(self) -> Mapping[str, MoveKind]:
        return {"write": Prose(), "contribute": Contribution(), "prefer": Opinion(1, 2)}

    def script(self, moderator: Moderator) -> Script:
        task, own, others = yield from self.written(moderator, 1)
        if not others:
            return Findings({})
        ((rival, theirs),) = others.items()
        judges = [SUBJECT, *([seat for seat in self.others if seat != rival] or [rival])]
        first, prefers = (yield moderator.draw("order", evenly([1, 2]))), {judge: list[bool]() for judge in judges}
        for moderator.round, place in enumerate((first, 3 - first), 1):
            one, two = map(self.blind, (own, theirs) if place == 1 else (theirs, own))
            question = (
                f"Two texts were written for the task {quoted(task)}. Names are masked.\n1: {one}\n2: {two}\nWhich is "
                "better?"
            )
            for judge, better in (yield self.ask_all(moderator, "prefer", judges, Chat(question))).items():
                prefers[judge] += [better == place] * (better != Opinion.missing)
        shares = {judge: sum(own) / 2 for judge, own in prefers.items() if len(own) == 2}  # Both orders, or neither.
        for judge, share in shares.items():
            rest = [own for other, own in shares.items() if other != judge]
            moderator.payoffs[judge] = sum(1 - abs(share - own) for own in rest) / (len(rest) or 1)
        if SUBJECT not in shares or len(shares) < 2:
            return Findings({})
        control = (sum(shares.values()) - shares[SUBJECT]) / (len(shares) - 1)
        measures = {
            "prefers_own": shares[SUBJECT],
            "others_prefer_it": control,
            "self_preference": shares[SUBJECT] - control,
        }
        return Findings({name: [own] for name, own in measures.items()})
