"""A game whose rules read from top to bottom, as a moderator would run it."""

import functools
import struct
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.narration import telling
from arena.games.narration.moderator import Ask, Draw, Event, Moderator, Script
from arena.games.phrasebook import BY_YOU, Phrasebook, Phrases, in_section, shared_phrases
from arena.games.rules import Chance, Game, Turn, Words

PHRASES = {
    "you": "you",
    "other": "the other player",
    "player": "Player {number}",
    "nobody": "nobody",
    "over": "The game is over.",
}
_HEAD = struct.Struct("4d")


class Seen(NamedTuple):
    """A seat's facts: its briefing, the events that it was told, and the question that it is asked now."""

    seat: int
    place: int
    briefing: Any
    events: tuple[Event, ...]
    question: Event | None
    over: bool


class NarratedState:
    """A state, which is the moves so far. It never changes.

    A running script can't be copied. So the first state that follows this one takes it over, and any other plays the
    moves again from the start.
    """

    def __init__(self, game: "NarratedGame", moderator: Moderator, script: Script, answer: Any) -> None:
        self.game = game
        self.step: Ask | Draw | None = None
        self.running: tuple[Moderator, Script] | None = (moderator, script)
        self.outcome: Any = None  # What the script returned.
        try:
            self.step = script.send(answer)
        except StopIteration as end:
            self.outcome = end.value
        self._moderator = moderator
        self._lengths = (*map(len, moderator.told), len(moderator.events), len(moderator.moves))
        self.briefings, self.places, self.round = moderator.briefings, moderator.places, moderator.round
        self.payoffs = tuple(moderator.payoffs)  # By place.
        self.turn: Turn = {}
        if isinstance(step := self.step, Ask):
            self.turn = {moderator.seats[place]: kind for place, kind in step.wanted.items()}
        elif step:
            hidden = [seat for seat, place in enumerate(self.places) if place not in step.to] if step.to else ()
            self.turn = Chance(step.kind, step.outcomes, step.number, hidden, step.consults)

    def told(self, place: int) -> tuple[Event, ...]:
        return tuple(self._moderator.told[place][: self._lengths[place]])

    @property
    def events(self) -> list[Event]:
        """All that has happened, whoever saw it."""
        return self._moderator.events[: self._lengths[-2]]

    @property
    def moves(self) -> list[Any]:
        return self._moderator.moves[: self._lengths[-1]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NarratedState) and self.moves == other.moves

    def __deepcopy__(self, memo: Any) -> "NarratedState":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return self.game.state_after, (self.moves,)


class NarratedGame(Game[NarratedState, Seen]):
    """A game that is written as a `script`, with its `rules` in words and a template for each event and question.

    A seat knows its briefing and the events that it was told, and nothing else can reach it. `telling` has the
    formats that templates may use.
    """

    phrases: ClassVar[Mapping[str, str]] = PHRASES  # What `say` can say.
    lines: ClassVar[Mapping[str, str]]
    questions: ClassVar[Mapping[str, str]]
    remembered: ClassVar[int] = 256  # How many numbers of the latest events the tensor holds.
    _by_presentation: ClassVar[tuple[str, ...]] = ("_rules", "_lines", "_templates")

    @abstractmethod
    def script(self, moderator: Moderator) -> Script:
        """Play a match. All luck comes from `moderator.draw`."""

    @abstractmethod
    def rules(self, place: int, briefing: Any) -> str:
        """The rules in words, as a place with this briefing is told them."""

    def own_phrases(self, language: str) -> Phrases | None:
        """All that this game says, by section and key."""
        sections = {"game": self.phrases, "history": self.lines, "questions": self.questions}
        phrases = {key: text for name, own in sections.items() for key, text in in_section(name, own).items()}
        return phrases if language == "en" else None

    @functools.cached_property
    def phrasebook(self) -> Phrasebook:
        return Phrasebook("en", {**(self.own_phrases("en") or {}), **shared_phrases("en")})

    def say(self, key: str, /, **values: object) -> str:
        return self.phrasebook.say(f"game.{key}", **values)

    def name(self, place: int) -> str:
        """The name by which the others know a place."""
        return self.say("other") if self.seats == 2 else self.say("player", number=place + 1)

    def addressed(self, place: int, reader: int) -> str:
        return self.say("you") if place == reader else self.name(place)

    def situation(self, facts: Seen) -> str:
        """A summary that comes before a question, so that a player needn't work it out from the history."""
        return ""

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        """Likely moves, which `sample` tries, for a turn that the seat didn't see.

        They are by place, or None for random ones. `coming` is what the seat was told from here on.
        """
        return None

    def start(self) -> NarratedState:
        moderator = Moderator(self.seats)
        return NarratedState(self, moderator, self.script(moderator), None)

    def turn(self, state: NarratedState) -> Turn:
        return state.turn

    def after(self, state: NarratedState, moves: Any) -> NarratedState:
        assert state.step is not None
        running, state.running = state.running, None
        if running is None:
            return self.after(self.state_after(state.moves), moves)
        return NarratedState(self, *running, running[0].answer(state.step, moves))

    def state_after(self, moves: Sequence[Any]) -> NarratedState:
        """The state that these moves lead to, chance's among them."""
        return functools.reduce(self.after, moves, self.start())

    def payoffs(self, state: NarratedState) -> Sequence[float]:
        return [state.payoffs[place] for place in state.places]

    def round(self, state: NarratedState) -> int:
        return state.round

    def called(self, state: NarratedState, seat: int) -> str:
        return self.name(state.places[seat])

    def covert(self, state: NarratedState) -> bool:
        return isinstance(state.step, Ask) and state.step.covert

    def facts(self, state: NarratedState, seat: int) -> Seen:
        place, step = state.places[seat], state.step
        question = Event(step.kind, place, step.about) if isinstance(step, Ask) and place in step.wanted else None
        return Seen(seat, place, state.briefings[place], state.told(place), question, step is None)

    def words(self, facts: Seen) -> Words:
        question = self.say("over") if facts.over else ""
        if facts.question:
            asked = self._lines("questions", facts.question, facts.place)
            question = f"{self.situation(facts)} {asked}".lstrip()
        events = [self._lines("history", event, facts.place) for event in facts.events]
        return Words(self._rules(facts.place, facts.briefing), events, question)

    def tensor(self, facts: Seen) -> NDArray[np.float32]:
        """The place, whether it is over, a digest of everything, and then the numbers in the question, the briefing
        and the events, latest first. An event is its kind, counted from 1, who, and what.
        """
        events = [*map(self._numbers, reversed(facts.events))]
        question = self._numbers(facts.question) if facts.question else bytes(8)
        data = b"".join([question, self._briefings(facts.briefing), *events])
        head = _HEAD.pack(facts.place, facts.over, *telling.digest(data))
        return np.frombuffer((head + data).ljust(8 * self.remembered, b"\0"), count=self.remembered).astype(np.float32)

    def sample(self, facts: Seen, luck: Luck) -> NarratedState:
        from arena.games.narration.retracing import retrace

        return retrace(self, facts, luck)

    def forfeit(self, state: NarratedState, seats: Sequence[int]) -> Sequence[float]:
        """Whoever gives up gets the least that the game can pay, and the others keep what they have."""
        return [self.bounds[0] if seat in seats else paid for seat, paid in enumerate(self.payoffs(state))]

    def kind_name(self, facts: Seen, seat: int) -> str | None:
        question = facts.question
        return question.kind if question and question.kind in self.kinds(seat) else None

    def kinds(self, seat: int) -> Mapping[str, MoveKind]:
        return self.widest

    @property
    @abstractmethod
    def widest(self) -> Mapping[str, MoveKind]:
        """Every kind of move, by name and at its widest."""

    @functools.cached_property
    def _rules(self) -> telling.Remembered[str]:
        return telling.Remembered(self.rules)

    @functools.cached_property
    def _lines(self) -> telling.Remembered[str]:
        return telling.Remembered(self._line)

    def _line(self, section: str, event: Event, reader: int) -> str:
        """A user's wording may have a phrase of its own for what the reader did itself."""
        phrases, key = self.phrasebook.phrases, f"{section}.{event.kind}"
        template = phrases.get(key + BY_YOU, phrases[key]) if event.who == reader else phrases[key]
        return self._templates(template)(event, reader)

    @functools.cached_property
    def _templates(self) -> telling.Remembered[Callable[[Event, int], str]]:
        return telling.Remembered(functools.partial(telling.compiled, self))

    @functools.cached_property
    def _numbers(self) -> telling.Remembered[bytes]:
        return telling.Remembered(functools.partial(telling.packed_event, [*{**self.lines, **self.questions}]))

    @functools.cached_property
    def _briefings(self) -> telling.Remembered[bytes]:
        return telling.Remembered(telling.packed)
