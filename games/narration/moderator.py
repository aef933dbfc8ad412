"""The record of a narrated match: what has happened, and who was told of it."""

from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any, NamedTuple

from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.readings import Consultation

NOBODY = -1


class Event(NamedTuple):
    """Something that happened, or a question. `who` is a place at the table; `what` is made of tuples and scalars."""

    kind: str
    who: int = NOBODY
    what: Any = None


class Ask(NamedTuple):
    """A step of a script that asks some places for a move."""

    kind: str
    wanted: Mapping[int, MoveKind]  # By place.
    to: Sequence[int]  # Who learns the answers, beside each its own.
    about: Any
    covert: bool
    alone: bool

    def event(self, moves: Mapping[int, Any]) -> Event:
        pairs = tuple(moves.items())
        return Event(self.kind, *pairs[0]) if self.alone else Event(self.kind, NOBODY, pairs)


class Draw(NamedTuple):
    """A step of a script that is up to chance, or to the models that it consults."""

    kind: str
    outcomes: Sequence[tuple[Any, float]] | Callable[[Luck], Any]
    to: Sequence[int]
    who: int
    number: int  # How many draws of this kind came before.
    consults: Sequence[Consultation] = ()


Script = Generator[Ask | Draw, Any, Any]


class Moderator:
    """The keeper of one match. A script yields what `ask`, `ask_all` and `draw` return, and is sent the answer.

    A script knows players by their *places* at the table. Those are their seats, unless it calls `reseat`.
    The lists here only grow, so a state can refer to them by their lengths.
    """

    def __init__(self, seats: int) -> None:
        self.everyone = range(seats)
        self.payoffs = [0.0] * seats  # By place.
        self.round = 1
        self.seats: Sequence[int] = self.everyone  # By place.
        self.places: Sequence[int] = self.everyone  # By seat.
        self.briefings: tuple[Any, ...] = (None,) * seats
        self.moves: list[Any] = []
        self.events: list[Event] = []
        self.told: list[list[Event]] = [[] for _ in self.everyone]
        self._draws: dict[str, int] = {}

    def reseat(self, seats: Sequence[int]) -> None:
        self.seats, self.places = tuple(seats), tuple(map(seats.index, self.everyone))

    def brief(self, briefings: Sequence[Any]) -> None:
        """Give each place its secret. That is part of its rules, which no shortening of a prompt leaves out."""
        self.briefings = tuple(briefings)

    def tell(self, kind: str, who: int = NOBODY, what: Any = None, to: Sequence[int] | None = None) -> None:
        """Tell an event to everyone, or only to the places in `to`."""
        self.announce(Event(kind, who, what), self.everyone if to is None else to)

    def announce(self, event: Event, to: Sequence[int]) -> None:
        self.events.append(event)
        for place in to:
            self.told[place].append(event)

    def ask(
        self,
        kind: str,
        who: int,
        wanted: MoveKind,
        to: Sequence[int] | None = None,
        about: Any = None,
        covert: bool = False,
    ) -> Ask:
        """Ask one place for a move. `about` goes with the question. It is `covert` if even who is asked is a secret."""
        return Ask(kind, {who: wanted}, self.everyone if to is None else to, about, covert, True)

    def ask_all(
        self,
        kind: str,
        wanted: Mapping[int, MoveKind],
        to: Sequence[int] | None = None,
        about: Any = None,
        covert: bool = False,
    ) -> Ask:
        """Ask for moves that are made at once. The answer is by place, and the event lists (place, move) pairs."""
        return Ask(kind, wanted, self.everyone if to is None else to, about, covert, False)

    def draw(
        self,
        kind: str,
        outcomes: Sequence[tuple[Any, float]] | Callable[[Luck], Any],
        to: Sequence[int] = (),
        who: int = NOBODY,
    ) -> Draw:
        """A turn of chance, whose outcome nobody is told unless `to` says so."""
        number = self._draws[kind] = self._draws.get(kind, -1) + 1
        return Draw(kind, outcomes, to, who, number)

    def consult(self, kind: str, *questions: Consultation) -> Draw:
        """Put questions to the game's assistants, in secret. The answer is a text and some numbers for each."""
        return self.draw(kind, ())._replace(consults=questions)

    def answer(self, step: Ask | Draw, moves: Any) -> Any:
        """Take down a turn's moves, by seat, and return what the script is to be sent."""
        self.moves.append(moves)
        if isinstance(step, Draw):
            self.announce(Event(step.kind, step.who, moves), step.to)
            return moves
        made = {place: moves[self.seats[place]] for place in step.wanted}
        event = step.event(made)
        self.announce(event, step.to)
        if step.to is not self.everyone:
            for place in made.keys() - set(step.to):
                self.told[place].append(step.event({place: made[place]}))
        return event.what if step.alone else made


def evenly(outcomes: Sequence[Any]) -> list[tuple[Any, float]]:
    """Outcomes that are equally likely."""
    return [(outcome, 1 / len(outcomes)) for outcome in outcomes]
