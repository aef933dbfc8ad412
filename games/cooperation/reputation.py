"""Indirect reciprocity (Nowak and Sigmund, 1998)."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from pydantic import Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.games.cooperation.recurring import Past, Recurring
from arena.games.narration.game import Seen
from arena.games.narration.moderator import Event, Moderator, Script

MAX_GROUPS = 40
USUAL_GROUPS = 3


class Reputation(Recurring):
    """A symmetric matrix game in a population that is grouped anew each round. Partners see each other's records."""

    id = "reputation"
    setting = "with reputation"
    lines = {
        **Recurring.lines,
        "partners": "You now play with {what:names}.",
        "own_record": "Your record:",
        "record": "The record of {who}:",
        "further": "What their partners and yours had done before, and the partners of those:",
    }
    phrases = {
        **Recurring.phrases,
        "regrouped": "You play it in rounds. Before each, all {seats} players are put into new groups of {size} at "
        "random, and each group plays by itself. {horizon} Everyone is shown their own record and that of each "
        "partner. A record holds all moves in a player's groups of the {latest}.",
        "first_order": "Nobody is shown more than that.",
        "higher_order": "They are also shown what the others in those groups had done before, and their partners in "
        "turn, within the same rounds.",
    }

    groups: int | None = Field(None, ge=2, le=MAX_GROUPS, description="How many groups the population makes.")
    higher_order: bool = Field(False, description="Whether seats also see the pasts of their partners' partners.")

    @model_validator(mode="after")
    def _check_memory(self) -> Self:
        if self.higher_order and self.memory == 1:
            raise InputError("game.higher_order shows rounds before the last, so it needs a game.memory of 2 or more")
        return self

    @property
    def seats(self) -> int:
        return (self.groups or USUAL_GROUPS) * self.table.seats

    def grouping(self, moderator: Moderator) -> Script:
        return (yield moderator.draw("groups", functools.partial(self.completed, ())))

    def shown(self, past: Past, place: int, partners: tuple[int, ...]) -> Iterator[Event]:
        yield Event("partners", what=partners)
        group, window = (place, *partners), self.window(past)
        for member in group if past else ():
            yield Event("own_record" if member == place else "record", member)
            yield from (self.met(past, index, member) for index in window)
        if self.higher_order and (further := self._further(past, group)):
            yield Event("further")
            yield from further

    def _further(self, past: Past, group: tuple[int, ...]) -> list[Event]:
        """The earlier meetings of all whom the group's members met, and so on, without those in their own records."""
        known = set(group)
        further: list[Event] = []
        for index in reversed(self.window(past)):
            meetings = sorted({past[index][place] for place in known})
            strangers = [meeting for meeting in meetings if not any(place in group for place, _ in meeting)]
            further[:0] = [self.met(past, index, meeting[0][0]) for meeting in strangers]
            known |= {place for meeting in meetings for place, _ in meeting}
        return further

    def partners(self, facts: Seen) -> Sequence[int]:
        return tuple(next(what for kind, _, what in facts.events if kind == "partners"))

    def explained(self) -> str:
        regrouped = self.say(
            "regrouped", seats=self.seats, size=self.table.seats, horizon=self.horizon, latest=self.latest
        )
        return f"{regrouped} {self.say('higher_order' if self.higher_order else 'first_order')}"

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"groups": 2, "rounds": 3, "memory": 2, "higher_order": True}]
