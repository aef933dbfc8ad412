"""A normal-form game played once or repeatedly, with optional noise and talk."""

import functools
import math
import operator
from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, JsonValue, field_validator, model_validator

from arena.common.errors import InputError
from arena.common.numbers import exact
from arena.games.luck import Luck
from arena.games.matrix.framing import Framing, is_said, own_phrases
from arena.games.matrix.table import PayoffTable, Profile
from arena.games.moves import Choice, MoveKind, Speech
from arena.games.phrasebook import LANGUAGES, Phrases
from arena.games.rewording import Rewordable
from arena.games.rules import Chance, Game, Turn, Words

MAX_ROUNDS = 100_000
_TAIL = 1e-12  # With a continuation probability, matches are cut at a length that is this unlikely.

Label = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)]
Messages = tuple[tuple[str, ...], ...]


class RepeatedState(NamedTuple):
    phase: Literal["talk", "move", "noise", "continue", "over"]
    chosen: tuple[tuple[int, ...], ...]  # By seat, then by round.
    played: tuple[Profile, ...]  # By round, after noise.
    messages: Messages  # By round, then by seat.
    totals: tuple[float, ...]
    carried_out: Profile = ()  # The moves of this round that noise has dealt with so far.


class SeatHistory(NamedTuple):
    """A seat's facts. Under noise it sees the moves that were carried out, and only its own intentions."""

    seat: int
    chosen: tuple[int, ...]
    played: tuple[Profile, ...]
    messages: Messages
    over: bool


class RepeatedGame(Rewordable, Game[RepeatedState, SeatHistory]):
    """The rules that all matrix games share. A subclass supplies the table."""

    rounds: int | None = Field(None, ge=1, le=MAX_ROUNDS, description="The known number of rounds.")
    continuation: float | None = Field(None, ge=0, le=0.999, description="The chance of another round.")
    noise: float = Field(0, ge=0, le=1, description="The chance that a move becomes a random other one.")
    talk: bool = Field(False, description="Whether each seat sends the others a message before each round.")
    talk_limit: int = Field(280, ge=1, le=10_000, description="The most characters in a message.")
    labels: str | tuple[Label, ...] = Field("neutral", description="neutral, named, or a label for each move.")
    letters: tuple[Label, ...] = Field((), description="Neutral labels to use in place of J, F, ...")
    story: str = Field("none", description="A cover story, by name or as a sentence of your own.")
    unit: str = Field("points", min_length=1, description="points, dollars, coins or a word of your own.")
    scale: float = Field(1, gt=0, le=1e9, description="Multiplies every payoff.")
    language: Literal["en", "zh"] = Field("en", description="English or Chinese. For others, see wording.")

    _by_presentation = ("framing",)
    dispensable = ("story", "alone", "pair", "once", "rounds", "at_once", "their_options", "goal", "over")

    @field_validator("language", mode="before")
    @classmethod
    def _check_language(cls, language: object) -> object:
        if language not in LANGUAGES:
            raise InputError("it takes en or zh; for any other, translate what arena wording prints, as game.wording")
        return language

    @abstractmethod
    def base_table(self) -> PayoffTable:
        """The payoffs of one round, before `scale`."""

    def usual_rounds(self) -> int:
        return 10

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.rounds is not None and self.continuation is not None:
            raise InputError("give game.rounds or game.continuation, not both (game.rounds=null clears it)")
        _ = self.framing  # It checks the table, the labels and the story.
        return self

    @functools.cached_property
    def table(self) -> PayoffTable:
        return self.base_table().scaled(exact(self.scale))

    @functools.cached_property
    def stage(self) -> PayoffTable:
        """The game that a round is: expected payoffs for the moves chosen, given the noise."""
        return self.table.trembled(exact(self.noise)) if self.noise else self.table

    @functools.cached_property
    def framing(self) -> Framing:
        return Framing(self, self.presentation)

    @functools.cached_property
    def longest(self) -> int:
        """The most rounds that a match can have."""
        if self.continuation is None:
            return self.rounds or self.usual_rounds()
        return math.ceil(math.log(_TAIL, self.continuation)) if self.continuation else 1

    @property
    def is_length_told(self) -> bool:
        """Whether seats know how many rounds there are. A wording may leave that untold."""
        if self.continuation is not None or "rounds" in self.withheld:
            return False
        phrases = self.phrasebook.phrases
        return bool(phrases.get("game.once")) if self.longest == 1 else "{rounds}" in phrases.get("game.rounds", "")

    @property
    def seats(self) -> int:
        return self.table.seats

    @property
    def bounds(self) -> tuple[float, float]:
        lengths = (self.longest if self.continuation is None else 1, self.longest)
        totals = np.outer([self.table.floats.min(), self.table.floats.max()], lengths)
        return float(totals.min()), float(totals.max())

    @property
    def constant_sum(self) -> float | None:
        total = self.table.constant_sum
        return None if total is None or (total and self.continuation) else float(total * self.longest)

    @property
    def has_winners(self) -> bool:
        return self.seats == 2 and len({sum(cell) for cell in self.table.floats.reshape(-1, 2).tolist()}) == 1

    @property
    def simultaneous(self) -> bool:
        return True

    @property
    def usual_language(self) -> str:
        return self.language

    def own_phrases(self, language: str) -> Phrases:
        return own_phrases(self, language)

    def omissible_fields(self, key: str) -> Collection[str]:
        is_obvious = self.seats == 2 and key.startswith("game.the")  # As in they_get and their_options.
        return (*super().omissible_fields(key), *(["who"] if is_obvious else []))

    def further_fields(self, key: str) -> Collection[str]:
        """A move's name stands for the label that it wears."""
        if not key.startswith("game."):
            return super().further_fields(key)
        return (*self.framing.named_moves, *(["payoff"] if key == "game.they_played" else []))

    def is_said(self, key: str) -> bool:
        return is_said(self, key)

    def check_wording(self, changes: Phrases) -> None:
        super().check_wording(changes)
        if self.story != "none" and "{story}" not in changes.get("game.story", "{story}"):
            raise InputError("its story has no {story}, so game.story would never be told; leave one of them out")
        if self.unit != "points" and "game.unit" in changes:
            raise InputError("it has a unit, so game.unit would never be told; leave one of them out")

    @property
    def rotating_labels(self) -> Collection[str]:
        return [label for choice in self.framing.choices for label in choice.shown] if self.framing.neutral else ()

    @property
    def presentations(self) -> int:
        return self.framing.period

    def parameters(self) -> dict[str, JsonValue]:
        """The parameters, with `rounds` even if it was left out, as that is the same as giving the usual number."""
        return super().parameters() | ({"rounds": self.longest} if self.continuation is None else {})

    @functools.cached_property
    def trembles(self) -> tuple[tuple[tuple[int, float], ...], ...]:
        """The outcomes of noise for each seat: how many places its move shifts, and with what probability."""
        return tuple(
            ((0, 1 - self.noise if size > 1 else 1.0), *((by, self.noise / (size - 1)) for by in range(1, size)))
            for size in self.table.shape
        )

    def kinds(self, seat: int) -> Mapping[str, MoveKind]:
        choice: dict[str, MoveKind] = {"move": self.framing.choices[seat]}
        return {"say": Speech(self.talk_limit), **choice} if self.talk else choice

    def choice(self, seat: int) -> Choice:
        return self.framing.choices[seat]

    def start(self) -> RepeatedState:
        return RepeatedState(self._opening, ((),) * self.seats, (), (), (0.0,) * self.seats)

    def turn(self, state: RepeatedState) -> Turn:
        match state.phase:
            case "move":
                return dict(enumerate(self.framing.choices))
            case "talk":
                return dict.fromkeys(range(self.seats), Speech(self.talk_limit))
            case "noise":
                seat = len(state.carried_out)
                hidden = range(self.seats) if seat < self.seats - 1 else ()
                return Chance(f"noise {seat}", self.trembles[seat], len(state.played), hidden)
            case "continue":
                odds = self.continuation or 0.0
                return Chance("continue", ((True, odds), (False, 1 - odds)), len(state.played) - 1)
            case "over":
                return {}

    def after(self, state: RepeatedState, moves: Any) -> RepeatedState:
        match state.phase:
            case "talk":
                said = tuple(moves[seat] for seat in range(self.seats))
                return state._replace(phase="move", messages=(*state.messages, said))
            case "move":
                chosen = tuple((*past, moves[seat]) for seat, past in enumerate(state.chosen))
                state = state._replace(phase="noise", chosen=chosen)
                return state if self.noise else self._scored(state, tuple(past[-1] for past in chosen))
            case "noise":
                seat = len(state.carried_out)
                done = (*state.carried_out, (state.chosen[seat][-1] + moves) % self.table.shape[seat])
                return self._scored(state, done) if len(done) == self.seats else state._replace(carried_out=done)
            case _:
                return state._replace(phase=self._opening if moves else "over")

    def payoffs(self, state: RepeatedState) -> Sequence[float]:
        return state.totals

    def round(self, state: RepeatedState) -> int:
        return len(state.played) + 1

    def called(self, state: RepeatedState, seat: int) -> str:
        return self.framing.who(seat) if self.wording else super().called(state, seat)

    def forfeit(self, state: RepeatedState, seats: Sequence[int]) -> Sequence[float]:
        """The payoffs if every round that is left ends in the cell that is worst for whoever gave up."""
        if self.continuation is not None:
            raise InputError("a match of unknown length has no forfeit; use on_invalid=void or random")
        cell = list(min(self.table.cells, key=lambda cell: (sum(cell[seat] for seat in seats), -sum(cell))))
        for seat in seats:
            cell[seat] = min(payoffs[seat] for payoffs in self.table.cells)
        left = self.longest - len(state.played)
        return [total + left * float(paid) for total, paid in zip(state.totals, cell, strict=True)]

    def facts(self, state: RepeatedState, seat: int) -> SeatHistory:
        chosen = state.chosen[seat][: len(state.played)]
        return SeatHistory(seat, chosen, state.played, state.messages, state.phase == "over")

    def words(self, facts: SeatHistory) -> Words:
        return self.framing.words(facts)

    def template_variables(self, facts: SeatHistory) -> Mapping[str, object]:
        return self.framing.as_data(facts)

    def caption(self, facts: SeatHistory) -> str:
        def cell(chosen: int, profile: Profile) -> str:
            actions = self.table.actions
            played = "/".join(labels[move] for labels, move in zip(actions, profile, strict=True))
            return played if chosen == profile[facts.seat] else f"{played} (meant {actions[facts.seat][chosen]})"

        return "after " + ", ".join(map(cell, facts.chosen, facts.played)) if facts.played else "at the start"

    def tensor(self, facts: SeatHistory) -> NDArray[np.float32]:
        """The history as numbers: whether it is over; then, latest round first, own choice and every seat's move.

        Moves count from 1. With talk, each message follows as its length plus 1 and its code points.
        """
        moves = np.zeros((self.longest, 1 + self.seats), np.float32)
        if facts.played:
            moves[: len(facts.played)] = np.column_stack([facts.chosen, facts.played])[::-1] + 1
        talk = np.zeros((self.longest if self.talk else 0, self.seats, 1 + self.talk_limit), np.float32)
        for age, said in enumerate(reversed(facts.messages)):
            for seat, message in enumerate(said):
                talk[age, seat, : 1 + len(message)] = [len(message) + 1, *map(ord, message)]
        return np.concatenate([np.array([facts.over], np.float32), moves.ravel(), talk.ravel()])

    def sample(self, facts: SeatHistory, luck: Luck) -> RepeatedState:
        # The others' intentions are all that is hidden, and they have no bearing on what follows.
        chosen = [tuple(profile[seat] for profile in facts.played) for seat in range(self.seats)]
        chosen[facts.seat] = facts.chosen
        totals = sum((self.table.floats[profile] for profile in facts.played), np.zeros(self.seats))
        state = RepeatedState(self._opening, tuple(chosen), facts.played, facts.messages, tuple(totals.tolist()))
        if facts.over:
            return state._replace(phase="over")
        return state._replace(phase="move") if len(facts.messages) > len(facts.played) else state

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [
            {"rounds": 3},
            {"rounds": 1, "labels": "named", "story": "business", "unit": "dollars", "scale": 2.5},
            {"continuation": 0.6, "noise": 0.2, "talk": True, "talk_limit": 40},
            {"rounds": 2, "noise": 0.2, "talk": True, "language": "zh", "labels": "named", "story": "friends"},
        ]

    @property
    def _opening(self) -> Literal["talk", "move"]:
        return "talk" if self.talk else "move"

    def _scored(self, state: RepeatedState, profile: Profile) -> RepeatedState:
        played = (*state.played, profile)
        totals = tuple(map(operator.add, state.totals, self.table.floats[profile].tolist()))
        state = RepeatedState(self._opening, state.chosen, played, state.messages, totals)
        if len(played) == self.longest:
            return state._replace(phase="over")
        return state if self.continuation is None else state._replace(phase="continue")
