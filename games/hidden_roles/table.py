"""What Werewolf and Avalon share: secret roles, named places, talk, and a side that wins."""

import functools
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from arena.games.luck import Luck
from arena.games.moves import Choice, Speech
from arena.games.narration.game import NarratedGame, NarratedState, Seen
from arena.games.narration.moderator import Event, Moderator, Script
from arena.games.narration.telling import Remembered
from arena.games.parts import Bundle
from arena.games.rules import View
from arena.games.text import series

# No two names share an initial.
NAMES = ("Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jude", "Kai", "Lena")
POLL = (
    "This is a private question, and no part of the game. For each other player, what is the chance in percent "
    "that they are {game.suspected}?"
)


class Briefing(NamedTuple):
    """What a player learns in secret at the start."""

    role: str
    shown: tuple[int, ...]  # The places that its role lets it see.


class Ending(NamedTuple):
    """How a match ended."""

    roles: tuple[str, ...]  # By place.
    hidden_side_won: bool


class HiddenRoles(NarratedGame):
    """A game in which a hidden few play against the many, who don't know who they are.

    Players are known by name. Names move round the table from deal to deal, and so does the order of options.
    """

    size: int = Field(alias="seats")
    talk_limit: int = Field(280, ge=1, le=10_000, description="The most characters in a speech.")
    polls: Literal["none", "votes", "speeches"] = Field("none", description="When seats are asked whom they suspect.")
    roles_by_seat: bool = Field(False, description="Each seat has a fixed role, and chance deals the places instead.")

    sides: ClassVar[tuple[str, str]]  # The many, and the hidden few.
    hidden: ClassVar[frozenset[str]]  # The roles of the hidden side.
    suspected: ClassVar[str]  # What one of the few is called: "a wolf".
    noun = "game"
    remembered = 1024
    _by_presentation: ClassVar[tuple[str, ...]] = (*NarratedGame._by_presentation, "names", "among")

    @property
    @abstractmethod
    def roles(self) -> tuple[str, ...]:
        """The roles that are dealt, one for each seat, with the hidden side's first."""

    @abstractmethod
    def briefing(self, roles: Sequence[str], place: int) -> Briefing:
        """What a place learns at the start, given everyone's roles."""

    @abstractmethod
    def play(self, moderator: Moderator, roles: tuple[str, ...]) -> Script:
        """Play a match with these roles, and return whether the hidden side won."""

    @abstractmethod
    def allowed(self, facts: Seen) -> Callable[[int, str], bool]:
        """A test of whether a place can have a role, as far as the seat can tell of each place by itself."""

    def present(self, facts: Seen) -> list[int]:
        """The places that are still in the game."""
        return list(range(self.size))

    @property
    def seats(self) -> int:
        return self.size

    @property
    def bounds(self) -> tuple[float, float]:
        return 0, 1

    @property
    def has_winners(self) -> bool:
        return True

    @property
    def presentations(self) -> int:
        return self.size

    @functools.cached_property
    def few(self) -> int:
        """How many are on the hidden side."""
        return sum(role in self.hidden for role in self.roles)

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(NAMES[(place + self.presentation) % self.size] for place in range(self.size))

    @functools.cached_property
    def speech(self) -> Speech:
        return Speech(self.talk_limit)

    @functools.cached_property
    def among(self) -> Remembered[Choice]:
        """The choice of one of these places. The place after the last is nobody."""
        return Remembered(self._among)

    def _among(self, *places: int) -> Choice:
        labels = [*(f"Place {place + 1}" for place in range(self.size)), "Nobody"]
        order = sorted(places, key=lambda place: (place == self.size, (place - self.presentation) % self.size))
        return Choice(labels, [*self.names, "Nobody"], order)

    def name(self, place: int) -> str:
        return self.names[place]

    def addressed(self, place: int, reader: int) -> str:
        return self.names[place]

    def listed(self, places: Sequence[int]) -> str:
        return series("and", [self.names[place] for place in places])

    def describe_roles(self, counted: Callable[[str, int], str]) -> str:
        """The roles in words, given a function that words a role and its count."""
        return series("and", [counted(role, count) for role, count in Counter(self.roles).items()])

    def script(self, moderator: Moderator) -> Script:
        dealt = yield moderator.draw("roles", self._deal)
        roles = tuple(self.roles[card] for card in dealt)
        if self.roles_by_seat:
            moderator.reseat(dealt)
        moderator.brief([self.briefing(roles, place) for place in moderator.everyone])
        won = yield from self.play(moderator, roles)
        moderator.payoffs = [float((role in self.hidden) == won) for role in roles]
        moderator.tell("end", what=(won, tuple(enumerate(roles))))
        return Ending(roles, won)

    def _deal(self, luck: Luck) -> tuple[int, ...]:
        return tuple(luck.shuffled(range(self.size)))

    def forfeit(self, state: NarratedState, seats: Sequence[int]) -> Sequence[float]:
        """A side loses if one of its seats gives up."""
        briefings = [state.briefings[place] for place in state.places]
        sides = [briefing.role in self.hidden if briefing else None for briefing in briefings]
        return [float(all(side != sides[seat] for seat in seats)) for side in sides]

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        """A deal of the roles that fits what the seat knows."""
        if state.briefings[0] is not None or facts.briefing is None:
            return None
        allowed = self.allowed(facts)
        cards = [[card for card, role in enumerate(self.roles) if allowed(place, role)] for place in range(self.size)]
        matching = [card for card, role in enumerate(self.roles) if role == facts.briefing.role]
        cards[facts.place] = [facts.seat] if self.roles_by_seat else matching
        while True:
            dealt: dict[int, int] = {}
            for place in sorted(luck.shuffled(range(self.size)), key=lambda place: len(cards[place])):
                if left := [card for card in cards[place] if card not in dealt.values()]:
                    dealt[place] = luck.choice(left)
            if len(dealt) == self.size:
                return tuple(dealt[place] for place in range(self.size))

    def poll(self, state: NarratedState, seat: int) -> View:
        """A question on the side, whose answer never reaches the rules: a percentage for each other player."""
        facts = self.facts(state, seat)
        others = [self.names[place] for place in self.present(facts) if place != facts.place]
        percentages = Bundle(others, [100] * len(others))
        return View(self, seat, facts._replace(question=Event("poll", facts.place)), percentages)
