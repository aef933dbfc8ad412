"""What repetition and reputation share: many rounds, of which a seat is shown only the latest."""

import functools
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from pydantic import Field

from arena.common.numbers import exact, number
from arena.games.cooperation.institution import Institution, Meeting, PlayedRound, scored_by
from arena.games.luck import Luck
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.moderator import Ask, Event, Moderator, Script

Groups = tuple[tuple[int, ...], ...]  # Who plays with whom in a round. Groups and their places are in order.
Past = Sequence[Mapping[int, Meeting]]  # By round and place.


class Recurring(Institution):
    """Seats are told of a chance of another round. A fixed number are played, and each is weighted by its chance.

    So a payoff is a mean a round, and has none of the luck of a match's length.
    """

    lines: ClassVar[Mapping[str, str]] = {
        **Institution.lines,
        "round": "This is round {what}.",
        "end": "The last round has been played.",
        "met": "Round {what[0]}. {what[1]:each by scored}.",
    }
    phrases: ClassVar[Mapping[str, str]] = {
        **Institution.phrases,
        "continues": "After each round, the chance of another is {percent}%.",
        "last_round": "last round",
        "last_rounds": "last {count} rounds",
    }
    withheld = ("rounds",)

    rounds: int = Field(15, ge=1, le=200, description="How many rounds are played. Seats aren't told.")
    continuation: float = Field(0.8, gt=0, lt=1, description="The chance of another round, as seats are told it.")
    memory: int = Field(3, ge=1, le=200, description="How many past rounds are shown.")

    @abstractmethod
    def grouping(self, moderator: Moderator) -> Script:
        """A step of the script that returns the round's `Groups`."""

    @abstractmethod
    def shown(self, past: Past, place: int, partners: tuple[int, ...]) -> Iterator[Event]:
        """What a place is told before it moves."""

    @functools.cached_property
    def weights(self) -> list[float]:
        """Each round's share of the payoff."""
        chances = [self.continuation**index for index in range(self.rounds)]
        return [chance / sum(chances) for chance in chances]

    def script(self, moderator: Moderator) -> Script:
        past: list[dict[int, Meeting]] = []
        played = []
        for moderator.round, weight in enumerate(self.weights, 1):
            groups = yield from self.grouping(moderator)
            moderator.tell("round", what=moderator.round)
            for group in groups:
                for place in group:
                    for event in self.shown(past, place, tuple(other for other in group if other != place)):
                        moderator.announce(event, [place])
            moves = yield moderator.ask_all("move", dict.fromkeys(moderator.everyone, self.choice), to=())
            past.append({place: tuple((who, moves[who]) for who in group) for group in groups for place in group})
            played.append(PlayedRound(tuple(moves.values()), weight))
            for group in groups:
                for place, paid in zip(group, self.table.floats[tuple(map(moves.get, group))].tolist(), strict=True):
                    moderator.payoffs[place] += weight * paid
        moderator.tell("end")
        for place in moderator.everyone:
            for index in self.window(past):
                moderator.announce(self.met(past, index, place), [place])
        return played

    def window(self, past: Past) -> range:
        """The indices of the rounds that can still be shown."""
        return range(max(0, len(past) - self.memory), len(past))

    def met(self, past: Past, index: int, place: int) -> Event:
        return Event("met", what=(index + 1, scored_by(self.table, past[index][place])))

    def facts(self, state: NarratedState, seat: int) -> Seen:
        """A seat knows only what it was told in this round."""
        seen = super().facts(state, seat)
        starts = (at for at in reversed(range(len(seen.events))) if seen.events[at].kind in ("round", "end"))
        return seen._replace(events=seen.events[next(starts, 0) :])

    def meetings(self, facts: Seen) -> dict[tuple[int, int], Meeting]:
        """The meetings that a seat is shown, by their round and by each place in them."""
        meetings: dict[tuple[int, int], Meeting] = {}
        for number_of_round, outcomes in (what for kind, _, what in facts.events if kind == "met"):
            meeting = tuple((place, move) for place, (move, _) in outcomes)
            meetings |= {(number_of_round, place): meeting for place, _ in meeting}
        return meetings

    def round_of(self, facts: Seen) -> int:
        """The round in which a seat with these facts is asked to move."""
        return int(facts.events[0].what)

    def partners(self, facts: Seen) -> Sequence[int]:
        """Those with whom a seat plays this round."""
        return [place for place in range(self.seats) if place != facts.place]

    def sample(self, facts: Seen, luck: Luck) -> NarratedState:
        """Play the meetings that the seat is shown, and all others at random."""
        meetings, state = self.meetings(facts), self.start()
        now = self.rounds + 1 if facts.over else self.round_of(facts)
        while state.step is not None and not (state.round == now and isinstance(state.step, Ask)):
            known = [meeting for (when, _), meeting in meetings.items() if when == state.round]
            answer: Any
            if isinstance(state.step, Ask):
                answer = {place: self.choice.random(luck) for place in range(self.seats)}
                answer |= {place: move for meeting in known for place, move in meeting}
            elif state.round == now:
                answer = self.completed([(facts.place, *self.partners(facts))], luck)
            else:
                answer = self.completed([tuple(place for place, _ in meeting) for meeting in known], luck)
            state = self.after(state, answer)
        return state

    def completed(self, groups: Sequence[tuple[int, ...]], luck: Luck) -> Groups:
        """These groups, and the other places in groups that are drawn at random."""
        size, taken = self.table.seats, {place for group in groups for place in group}
        others = luck.shuffled([place for place in range(self.seats) if place not in taken])
        drawn = [tuple(others[start : start + size]) for start in range(0, len(others), size)]
        return tuple(sorted({tuple(sorted(group)) for group in [*groups, *drawn]}))

    @property
    def horizon(self) -> str:
        return self.say("continues", percent=number(exact(self.continuation) * 100))

    @property
    def latest(self) -> str:
        return self.say("last_round" if self.memory == 1 else "last_rounds", count=self.memory)
