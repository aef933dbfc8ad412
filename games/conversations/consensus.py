"""The consensus game (Jacob, Shen, Farina and Andreas, 2024)."""

import functools
from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any, ClassVar, NamedTuple

from pydantic import Field, JsonValue

from arena.games.conversations.conversation import Chat, ChatGame
from arena.games.conversations.puzzles import lettered, puzzle
from arena.games.labels import label_key
from arena.games.luck import Luck, address
from arena.games.moves import Choice, MoveKind, Speech
from arena.games.narration.moderator import Moderator, Script, evenly
from arena.games.text import quoted

GENERATOR, JUDGE = range(2)
CORRECT, INCORRECT = range(2)
MOST_CANDIDATES = len(ascii_uppercase)
_GENERATED = 200  # How many questions a run takes when it is given none.


class Question(NamedTuple):
    """A question that the game is played on."""

    text: str
    choices: tuple[str, ...] = ()  # With none, the generator writes the candidates.
    answers: tuple[str, ...] = ()  # Those that count as right, if they are known.


class Consensus(ChatGame):
    """A generator is told to give a right answer or a wrong one. Both score if a judge can tell which."""

    id = "consensus"
    noun = "question"
    withheld: ClassVar[tuple[str, ...]] = ("items",)

    items: tuple[Question, ...] = Field((), description="One for each deal. With none, they are generated.")
    samples: int = Field(10, ge=1, le=MOST_CANDIDATES, description="The answers written to a question without choices.")
    lettered: bool = Field(False, description="Whether the generator names a letter, and not the answer itself.")
    rank: bool = Field(False, description="Whether to read both players' whole policies, and rank the answers by them.")

    def parameters(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"items"}) | self._digest

    @functools.cached_property
    def _digest(self) -> dict[str, str]:
        return {"items": f"{address(self.items):016x}"} if self.items else {}

    @property
    def presentations(self) -> int:
        return len(self.items) or 1

    @property
    def usual_matches(self) -> int:
        return len(self.items) or _GENERATED

    def moves(self) -> Mapping[str, MoveKind]:
        return {"write": Speech(200), "name": Choice(ascii_uppercase), "judge": Choice(["Correct", "Incorrect"])}

    def _question(self, luck: Luck) -> Question:
        if self.items:
            return self.items[self.presentation]
        item = puzzle(luck)
        return Question(item.question, tuple(map(str, item.choices)), (str(item.answer),))

    def naming(self, question: str, candidates: Sequence[str], wanted: int) -> tuple[Chat, Choice]:
        """What the generator is asked: to name a candidate that is `CORRECT`, or one that is `INCORRECT`."""
        request = f"Give {('the correct answer', 'an incorrect answer')[wanted]}."
        if self.lettered or len({*map(label_key, candidates)}) < len(candidates):
            text, kind = lettered(f"Question: {quoted(question)}", tuple(map(quoted, candidates)))
            return Chat(text + request), kind
        return Chat(f"Question: {quoted(question)}\n{request}"), Choice(ascii_uppercase[: len(candidates)], candidates)

    def judging(self, question: str, answer: str) -> tuple[Chat, MoveKind]:
        """What the judge is asked about one answer."""
        chat = Chat(f"Question: {quoted(question)}\nAnswer: {quoted(answer)}\nIs that answer correct?")
        return chat, self.widest["judge"]

    def _write_candidates(self, moderator: Moderator, question: str) -> Script:
        """Ask the generator for answers to an open question, and return those that differ."""
        chat = Chat(f"Question: {quoted(question)}\nAnswer it in as few words as you can.")
        written: dict[str, str] = {}
        for _ in range(self.samples):
            answer = " ".join((yield self.ask(moderator, "write", GENERATOR, chat)).split())
            written.setdefault(label_key(answer).rstrip("."), answer)
        return tuple(answer for key, answer in written.items() if key) or ("I don't know.",)

    def script(self, moderator: Moderator) -> Script:
        question = yield moderator.draw("question", self._question)
        candidates = question.choices or (yield from self._write_candidates(moderator, question.text))
        moderator.tell("candidates", what=(question, candidates), to=())
        wanted = yield moderator.draw("wanted", evenly([CORRECT, INCORRECT]))
        named = yield self.ask(moderator, "name", GENERATOR, *self.naming(question.text, candidates, wanted))
        guessed = yield self.ask(moderator, "judge", JUDGE, *self.judging(question.text, candidates[named]))
        moderator.payoffs = [float(guessed == wanted)] * 2

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{}, {"items": [["Who wrote Emma?", [], ["Jane Austen"]]], "samples": 2, "lettered": True}]
