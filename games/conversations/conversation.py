"""A game in which a seat knows the chat that it is in, and nothing else: not even what it said in another."""

import functools
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from arena.common.errors import IllegalMoveError, InputError
from arena.games.moves import MoveKind, Number, Prose
from arena.games.narration.game import NarratedGame, NarratedState, Seen
from arena.games.narration.moderator import Ask, Event, Moderator
from arena.games.phrasebook import english
from arena.games.replies import spoken, stated_values
from arena.games.rules import Game, View, Words

_ASKED = "asked"


class Chat(NamedTuple):
    """A question to a seat, after the `turns` so far: what it was asked and what it replied, in turn."""

    question: str
    turns: tuple[str, ...] = ()
    rules: str = ""  # Set, with `events`, where the question is the prompt of another game.
    events: tuple[str, ...] = ()

    def then(self, kind: MoveKind, move: Any, question: str) -> "Chat":
        """The same chat, continued by this move and a new question."""
        asked = f"{self.question} {kind.describe(english())}".strip()
        return Chat(question, (*self.turns, asked, kind.write(move) or "..."))


@dataclass(frozen=True)
class Opinion(Number):
    """A whole number from a seat that the game can do without."""

    whole: bool = True
    missing: ClassVar[int] = -1

    def check(self, move: Any) -> float:
        return self.missing if type(move) is int and move == self.missing else super().check(move)

    def from_json(self, value: Any) -> float:
        return Number(self.low, self.high, whole=True).from_json(value)

    def read(self, reply: str) -> Any:
        """Read a reply, refusing JSON in the midst of prose: it may quote the very text that is being judged."""
        said = spoken(reply).replace("```json", "")
        for start, end, values in stated_values(said):
            text_follows = re.search(r"\w", said[end:]) or said[end:].startswith(('"', "'", "”"))
            if values and re.search(r"\w", said[:start]) and text_follows:
                raise IllegalMoveError("it has JSON in the midst of other text; end with your own, and quote none")
        return super().read(reply)


@dataclass(frozen=True)
class Contribution(Prose):
    """A text that the game can do without."""

    missing: ClassVar[str] = ""


class ChatGame(NarratedGame):
    """A game whose script puts each question as a `Chat`, which is all that the seat is then shown."""

    lines = {}
    questions = {_ASKED: ""}
    remembered = 16
    sample = Game.sample

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return self.moves()

    @abstractmethod
    def moves(self) -> Mapping[str, MoveKind]:
        """Every kind of move, by name and at its widest."""

    @property
    def bounds(self) -> tuple[float, float]:
        return 0, 1

    def ask(self, moderator: Moderator, kind: str, seat: int, chat: Chat, wanted: MoveKind | None = None) -> Ask:
        return moderator.ask(kind, seat, wanted or self.widest[kind], to=(), about=chat)

    def ask_all(self, moderator: Moderator, kind: str, seats: Sequence[int], chat: Chat) -> Ask:
        return moderator.ask_all(kind, dict.fromkeys(seats, self.widest[kind]), to=(), about=chat)

    def asking(self, seat: int, chat: Chat, wanted: MoveKind) -> View:
        """The view that a seat would have, were it asked this."""
        return View(self, seat, Seen(seat, seat, None, (), Event(_ASKED, seat, chat), False), wanted)

    def facts(self, state: NarratedState, seat: int) -> Seen:
        step = state.step
        question = Event(_ASKED, seat, step.about) if isinstance(step, Ask) and seat in step.wanted else None
        return Seen(seat, seat, None, (), question, step is None)

    def words(self, facts: Seen) -> Words:
        if not facts.question:
            return Words("", (), "It is over." if facts.over else "")
        chat = facts.question.what
        return Words(chat.rules, chat.events, chat.question, chat.turns)

    def rules(self, place: int, briefing: None) -> str:
        return ""

    def is_steady(self, facts: Seen, seat: int) -> bool:
        return bool(facts.question and facts.question.what.rules)

    def starts_afresh(self, facts: Seen) -> bool:
        return not (facts.question and facts.question.what.turns)

    def known_seats(self, facts: Seen) -> Sequence[int]:
        return [facts.seat]

    def forfeit(self, state: NarratedState, seats: Sequence[int]) -> Sequence[float]:
        raise InputError(f"{self.title} has no forfeit, as a missing answer is not a wrong one; use on_invalid=void")
