"""The interface that every game implements, and the view through which a player sees it."""

import functools
import json
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, JsonValue, model_validator

from arena.common.errors import InputError
from arena.common.numbers import recovered
from arena.games.fields import check_declarations, check_seats, settle_fields
from arena.games.luck import Luck, address
from arena.games.moves import MoveKind
from arena.games.phrasebook import Phrasebook, english
from arena.games.readings import Assistant, Consultation

State = TypeVar("State")
Facts = TypeVar("Facts")


@dataclass(frozen=True, slots=True)
class Chance:
    """A turn of chance.

    `purpose` and `index` are the draw's address, so they must be unique within a match. `outcomes` lists
    (outcome, probability) pairs, or is a function of a `Luck` where they can't be listed.
    If it `consults` models, their answers are the outcome.
    """

    purpose: str
    outcomes: Sequence[tuple[Any, float]] | Callable[[Luck], Any]
    index: int = 0
    hidden_from: Sequence[int] = ()
    consults: Sequence[Consultation] = ()

    def draw(self, luck: Luck) -> Any:
        if self.consults:
            raise InputError(f"these rules ask a model, the {self.consults[0].role}, so only a run can play them")
        if callable(self.outcomes):
            return self.outcomes(luck)
        return luck.choice(*self.listed())

    def listed(self) -> tuple[Sequence[Any], Sequence[float]]:
        """The outcomes that it lists, and their probabilities. Raises InputError unless those add up to 1."""
        assert not callable(self.outcomes)
        outcomes, odds = zip(*self.outcomes, strict=True)
        if abs(sum(odds) - 1) > 0.02:  # Three of 0.33 pass.
            raise InputError(
                f"the probabilities of {self.purpose!r} add up to {float(sum(odds)):g}; make them add up to 1"
            )
        return outcomes, odds


# Chance, or what each seat that moves now is asked for. No seats means that the match is over.
Turn = Chance | Mapping[int, MoveKind]


@dataclass(frozen=True, slots=True)
class Words:
    """A view in words. `rules` stays fixed and `events` only grows, so that prompts share their prefix."""

    rules: str
    events: Sequence[str] = ()
    question: str = ""
    turns: Sequence[str] = ()  # If the game is a chat: the seat's questions and replies so far, alternating.

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [*self.turns, self.rules, "\n".join(self.events), self.question]))


class Game(BaseModel, Generic[State, Facts]):
    """Rules, as frozen parameters and pure functions of immutable states.

    A subclass's fields are the game's parameters. All that a seat learns passes through `facts`: its words
    and its tensor are functions of those facts alone, so neither can leak what the other hides.
    `seats` may be a field. A field with the name of any other member is an error.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    id: ClassVar[str] = ""
    version: ClassVar[int] = 0  # Goes up when rules or wording change, so that unlike matches never mix.
    withheld: ClassVar[tuple[str, ...]] = ()  # Parameters that bear on payoffs, and that seats aren't told.
    aliases: ClassVar[Mapping[str, str]] = {}  # Other names for its moves, which `always:` takes too.
    noun: ClassVar[str] = "match"  # What reports call one match.
    _by_presentation: ClassVar[tuple[str, ...]] = ()  # Cached properties that depend on `presentation`.

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        check_declarations(cls, Game)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        settle_fields(cls, Game)

    @model_validator(mode="after")
    def _check_seats_field(self) -> Self:
        if "seats" in vars(self):
            check_seats(type(self), self.seats)
        return self

    @property
    def title(self) -> str:
        """The game's name in reports."""
        return self.id or type(self).__name__

    @property
    def seats(self) -> int:
        """How many players a match has. A subclass may make it a field, a class attribute or a property."""
        return 2

    @property
    def player_names(self) -> Sequence[str] | None:
        """The names that a solution or an audit gives the seats, if the game's author has named them."""
        return None

    @property
    @abstractmethod
    def bounds(self) -> tuple[float, float]:
        """The least and the most that a seat can get from a match."""

    @property
    def constant_sum(self) -> float | None:
        """What the payoffs of a match always add up to, if they do."""
        return None

    @property
    def has_winners(self) -> bool:
        """Whether it matters who gets more, and not how much, so that players are rated by their wins."""
        return False

    @property
    def simultaneous(self) -> bool:
        """Whether every seat moves at every turn, which a parallel environment needs."""
        return False

    @property
    def assistants(self) -> Mapping[str, Assistant]:
        """The models that its rules consult, by role."""
        return {}

    @property
    def usual_matches(self) -> int | None:
        """How many deals it takes to go through the cases that it was given, if there are any."""
        return None

    @functools.cached_property
    def phrasebook(self) -> Phrasebook:
        """The phrases with which a model is asked for its moves, and any from which the game makes its words."""
        return english()

    @abstractmethod
    def kinds(self, seat: int) -> Mapping[str, MoveKind]:
        """Every kind of move that the seat may be asked for, by name and at its widest."""

    @abstractmethod
    def start(self) -> State:
        """The state in which every match begins."""

    @abstractmethod
    def turn(self, state: State) -> Turn:
        """A `Chance`, or the kind of move that each seat that moves now is asked for. It is `{}` at the end."""

    @abstractmethod
    def after(self, state: State, moves: Any) -> State:
        """The next state, given chance's outcome or a mapping from each asked seat to its legal move."""

    @abstractmethod
    def payoffs(self, state: State) -> Sequence[float]:
        """What each seat has earned so far."""

    def measures(self, state: State) -> Mapping[str, float | Sequence[float | None] | None]:
        """Figures of a finished match, by name: each a number, or a list with a number for each seat.

        A run reports their means, with intervals. None stands for a figure that this match doesn't have.
        """
        return {}

    @abstractmethod
    def facts(self, state: State, seat: int) -> Facts:
        """All that the seat knows, as an immutable value."""

    @abstractmethod
    def words(self, facts: Facts) -> Words:
        """The facts in words, as a model or a person reads them."""

    def template_variables(self, facts: Facts) -> Mapping[str, object]:
        """The facts as plain data, for a user's template of the prompt."""
        return {}

    def tensor(self, facts: Facts) -> NDArray[np.float32]:
        """The facts as a vector of fixed length. By default, the numbers in them."""
        return np.fromiter(_numbers(facts), np.float32)

    def sample(self, facts: Facts, luck: Luck) -> State:
        """A state that a seat with these facts could be in."""
        raise InputError(f"{self.title} can't sample states; give it a `sample` method")

    def exact_payoffs(self, state: State) -> Sequence[Fraction]:
        """The payoffs for exact solvers. By default, the simple fraction or the decimal that each float stands for."""
        return [recovered(payoff) for payoff in self.payoffs(state)]

    def exact_odds(self, state: State) -> Sequence[Fraction]:
        """The probabilities of the outcomes that a turn of chance lists, for exact solvers."""
        turn = self.turn(state)
        assert isinstance(turn, Chance)
        assert not callable(turn.outcomes)
        return [recovered(probability) for _, probability in turn.outcomes]

    def round(self, state: State) -> int:
        """The round that is being played, from 1."""
        return 1

    def called(self, state: State, seat: int) -> str:
        """What the other seats know this one as."""
        return "the other player" if self.seats == 2 else f"Player {seat + 1}"

    def known_seats(self, facts: Facts) -> Sequence[int]:
        """The seats that a seat knows to be in the game."""
        return range(self.seats)

    def position(self, state: State) -> Hashable | None:
        """A key that states with the same future share. Only a small zero-sum board game for two has one."""
        return None

    def is_steady(self, facts: Facts, seat: int) -> bool:
        """Whether a seat is asked in much the same way each time, so that a prompt can say how near its start."""
        return len(self.kinds(seat)) == 1

    def starts_afresh(self, facts: Facts) -> bool:
        """Whether a model must decide here without the notes that it made earlier in the match."""
        return False

    def covert(self, state: State) -> bool:
        """Whether it is a secret who moves here."""
        return False

    def kind_name(self, facts: Facts, seat: int) -> str | None:
        """The name among its `kinds` of what a seat is asked for, if that can't be told from the kind itself."""
        return None

    def forfeit(self, state: State, seats: Sequence[int]) -> Sequence[float]:
        """The match's payoffs if these seats give it up here."""
        raise InputError(f"{self.title} doesn't define a forfeit; use on_invalid=void or on_invalid=random")

    @property
    def presentations(self) -> int:
        """How many consecutive deals it takes to balance labels and their order."""
        return 1

    @functools.cached_property
    def presentation(self) -> int:
        """The number, from 0, of the presentation that this copy of the game shows."""
        return 0

    def presented(self, deal: int) -> Self:
        """The game as it is shown in this deal: the same rules, perhaps under other labels."""
        number = deal % self.presentations
        if number not in self._presented:
            shown = self._presented[number] = self.model_copy()
            for name in self._by_presentation:
                vars(shown).pop(name, None)
            vars(shown)["presentation"] = number
        return self._presented[number]

    @functools.cached_property
    def _presented(self) -> dict[int, Self]:
        return {}

    @classmethod
    def overrides(cls, base: type, *names: str) -> bool:
        """Whether this subclass of `base` has its own version of any of these methods."""
        return any(getattr(cls, name) is not getattr(base, name) for name in names)

    def parameters(self) -> dict[str, JsonValue]:
        """The parameters that differ from their defaults, so that a new parameter changes no stored game."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    @functools.cached_property
    def fingerprint(self) -> str:
        """A hash that is equal for games with the same name, version and parameters."""
        return f"{address(self.title, self.version, json.dumps(self.parameters(), sort_keys=True)):016x}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and type(self) is type(other) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __deepcopy__(self, memo: Any = None) -> Self:
        return self

    def model_copy(self, *, update: Mapping[str, object] | None = None, deep: bool = False) -> Self:
        """A copy. One with other fields is built anew, as what is cached would still follow the old ones."""
        if not update:
            return super().model_copy(deep=deep)
        fields = {name: getattr(self, name) for name in self.model_fields_set} | dict(update)
        return self.model_validate(fields, by_name=True)

    def caption(self, facts: Facts) -> str:
        """Where a seat stands, in a few words for a report: "with the jack, after a bet"."""
        return f"after: {' '.join(events)}" if (events := self.words(facts).events) else "at the start"

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, Any]]:
        """Parameters that between them reach every rule. The conformance suite plays each."""
        return [{}]

    def view(self, state: State, seat: int) -> "View":
        turn = self.turn(state)
        asked = None if isinstance(turn, Chance) else turn.get(seat)
        return View(self, seat, self.facts(state, seat), asked)


Game.__class_vars__.add("seats")  # So that Pydantic takes `seats = 5` without an annotation.


@dataclass(frozen=True)
class View:
    """All that a player gets: the rules, what its seat knows, and the move that is asked for, if any."""

    game: Game[Any, Any] = field(repr=False)
    seat: int
    facts: Any
    asked: MoveKind | None

    @functools.cached_property
    def words(self) -> Words:
        return self.game.words(self.facts)

    @property
    def tensor(self) -> NDArray[np.float32]:
        return self.game.tensor(self.facts)

    def sample(self, luck: Luck) -> Any:
        """A state that fits this view."""
        return self.game.sample(self.facts, luck)


def checked_payoffs(game: Game[Any, Any], state: Any) -> Sequence[float]:
    payoffs = game.payoffs(state)
    if len(payoffs) != game.seats:
        raise InputError(
            f"{game.title} gives {len(payoffs)} payoffs, but has {game.seats} seats; give one for each seat"
        )
    return payoffs


def _numbers(facts: Any) -> Iterator[float]:
    if isinstance(facts, tuple):
        for part in facts:
            yield from _numbers(part)
    elif isinstance(facts, int | float):
        yield facts
    else:
        raise InputError(f"facts hold {facts!r}, which is not a number; give the game a `tensor` method")
