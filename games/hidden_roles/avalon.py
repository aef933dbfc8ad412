"""Avalon. The default table is that of Wang et al. (2023), "Avalon's Game of Thoughts"."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.games.hidden_roles import avalon_wording as wording
from arena.games.hidden_roles.table import Briefing, HiddenRoles
from arena.games.luck import Luck
from arena.games.moves import Choice, MoveKind
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.moderator import Ask, Event, Moderator, Script
from arena.games.parts import Subset

PROPOSALS = 5  # So many rejections in a row give evil the game.
_EVIL = {5: 2, 6: 2, 7: 3, 8: 3, 9: 3, 10: 4}  # By the number of seats, as are the sizes of the teams.
_TEAMS = {5: (2, 3, 2, 3, 3), 6: (2, 3, 4, 3, 4), 7: (2, 3, 3, 4, 4), **dict.fromkeys((8, 9, 10), (3, 4, 4, 5, 5))}


class Avalon(HiddenRoles):
    """Teams go on quests, which evil may fail in secret. Merlin knows who is evil, and must not be found."""

    id = "avalon"
    sides = ("good", "evil")
    hidden = frozenset({"assassin", "morgana", "mordred", "oberon", "minion"})
    suspected = "evil"
    lines = wording.LINES
    questions = wording.QUESTIONS
    _by_presentation = (*HiddenRoles._by_presentation, "_ballot", "_card")

    size: int = Field(6, alias="seats", ge=5, le=10)
    merlin: bool = Field(True, description="Merlin and the Assassin come together.")
    percival: bool | None = Field(None, description="By default, if there is a Merlin.")
    morgana: bool | None = Field(None, description="By default, if there is a Percival and room for her.")
    mordred: bool = False
    oberon: bool = False
    speaking: Literal["turns", "leader", "none"] = Field("turns", description="Who speaks on each proposal.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for role, needed in (("percival", "merlin"), ("morgana", "percival"), ("mordred", "merlin")):
            if role in self.roles and needed not in self.roles:
                raise InputError(f"{role} has no meaning without {needed}; set game.{role}=false")
        if self.few > _EVIL[self.size]:
            named = ", ".join(self.roles[: self.few])
            raise InputError(f"{self.size} seats have {_EVIL[self.size]} evil players, too few for {named}; drop one")
        return self

    @functools.cached_property
    def roles(self) -> tuple[str, ...]:
        percival = self.merlin if self.percival is None else self.percival
        room = self.merlin + self.mordred + self.oberon < _EVIL[self.size]
        morgana = percival and room if self.morgana is None else self.morgana
        special_evil = {"assassin": self.merlin, "morgana": morgana, "mordred": self.mordred, "oberon": self.oberon}
        special_good = {"merlin": self.merlin, "percival": percival}
        evil = [role for role, included in special_evil.items() if included]
        evil += ["minion"] * (_EVIL[self.size] - len(evil))
        good = [role for role, included in special_good.items() if included]
        return (*evil, *good, *["servant"] * (self.size - len(evil) - len(good)))

    @property
    def quests(self) -> list[tuple[int, int]]:
        """The size of each team, and how many fail cards sink it."""
        return [(size, 2 if quest == 4 and self.size >= 7 else 1) for quest, size in enumerate(_TEAMS[self.size], 1)]

    @property
    def _speakers(self) -> int:
        """How many speak on each proposal, beginning with the leader."""
        return {"turns": self.size, "leader": 1, "none": 0}[self.speaking]

    @property
    def most_turns(self) -> int:
        """The most times that a match can ask for moves."""
        return len(self.quests) * (PROPOSALS * (2 + self._speakers) + 1) + 1

    @functools.cached_property
    def _ballot(self) -> Choice:
        return Choice(["Reject", "Approve"], legal=[1, 0] if self.presentation % 2 else [0, 1])

    @functools.cached_property
    def _card(self) -> Choice:
        return Choice(["Success", "Fail"], legal=self._ballot.legal)

    def _team(self, size: int) -> Subset:
        return Subset(self.among().labels[:-1], size, self.names)

    @property
    def widest(self) -> Mapping[str, MoveKind]:
        kinds = {"propose": self._team(2), "vote": self._ballot, "card": self._card, "say": self.speech}
        return kinds | {"assassinate": self.among(*range(self.size))}

    def briefing(self, roles: Sequence[str], place: int) -> Briefing:
        seen = self._seen_by(roles[place])
        shown = tuple(other for other, role in enumerate(roles) if role in seen and other != place)
        return Briefing(roles[place], shown)

    def _seen_by(self, role: str) -> frozenset[str]:
        """The roles whose holders are shown to this one."""
        if role in self.hidden and role != "oberon":
            return self.hidden - {"oberon"}
        if role == "merlin":
            return self.hidden - {"mordred"}
        return frozenset({"merlin", "morgana"} if role == "percival" else ())

    def play(self, moderator: Moderator, roles: tuple[str, ...]) -> Script:
        leader = 0
        failed = []
        for moderator.round, (size, needed) in enumerate(self.quests, start=1):
            for attempt in range(1, PROPOSALS + 1):
                about = (moderator.round, size, attempt)
                team = members((yield moderator.ask("propose", leader, self._team(size), about=about)))
                for turn in range(self._speakers):
                    yield moderator.ask("say", (leader + turn) % self.size, self.speech, about=(*about, team))
                ballots = dict.fromkeys(moderator.everyone, self._ballot)
                votes = yield moderator.ask_all("vote", ballots, about=(*about, team))
                leader = (leader + 1) % self.size
                approved = 2 * sum(votes.values()) > self.size
                moderator.tell("verdict", what=approved)
                if approved:
                    break
            else:
                return True
            evil = {place: self._card for place in team if roles[place] in self.hidden}
            cards = (yield moderator.ask_all("card", evil, to=(), about=moderator.round, covert=True)) if evil else {}
            failed.append(sum(cards.values()) >= needed)
            moderator.tell("quest", what=(moderator.round, team, failed[-1], sum(cards.values())))
            if 3 in (failed.count(True), failed.count(False)):
                break
        if failed.count(True) == 3 or not self.merlin:
            return failed.count(True) == 3
        assassin = roles.index("assassin")
        known = (assassin, *moderator.briefings[assassin].shown)
        suspects = self.among(*(place for place in moderator.everyone if place not in known))
        return roles[(yield moderator.ask("assassinate", assassin, suspects, covert=True))] == "merlin"

    def allowed(self, facts: Seen) -> Callable[[int, str], bool]:
        seen, shown = self._seen_by(facts.briefing.role), facts.briefing.shown
        roles = dict(facts.events[-1].what[1]) if facts.over else {}
        quests = [what for kind, _, what in facts.events if kind == "quest"]
        evil = {place for _, team, _, fails in quests if fails == len(team) for place in team}
        return lambda place, role: (
            (role in seen) == (place in shown)
            and roles.get(place, role) == role
            and (place not in evil or role in self.hidden)
        )

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        """A deal with enough evil on each team for its fail cards, or cards that add up to the fails told."""
        if not isinstance(step := state.step, Ask):
            for _ in range(1000):
                dealt = super().guess(state, facts, coming, luck)
                quests = [what for kind, _, what in coming if kind == "quest"]
                if all(sum(dealt[place] < self.few for place in team) >= fails for _, team, _, fails in quests):
                    break
            return dealt
        own_card = dict(coming[0].what) if coming and coming[0].kind == "card" else {}
        fails = next((what[3] for kind, _, what in coming if kind == "quest"), 0) - sum(own_card.values())
        others = luck.shuffled([place for place in step.wanted if place not in own_card])
        return {place: int(index < fails) for index, place in enumerate(others)} if step.kind == "card" else None

    def describe_team(self, flags: Sequence[int]) -> str:
        return self.listed(members(flags))

    def rules(self, place: int, briefing: Briefing | None) -> str:
        return wording.rules(self, place, briefing)

    def situation(self, facts: Seen) -> str:
        failed = [what[2] for kind, _, what in facts.events if kind == "quest"]
        tally = f"{failed.count(False)} succeeded, {failed.count(True)} failed"
        return f"You are {self.names[facts.place]}. Quests so far: {tally}."

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [
            {"seats": 5, "speaking": "leader", "talk_limit": 40},
            {"seats": 7, "mordred": True, "oberon": True, "speaking": "none", "roles_by_seat": True},
        ]


def members(flags: Sequence[int]) -> tuple[int, ...]:
    """The places on a team, from a move that has a 0 or a 1 for each place."""
    return tuple(place for place, flag in enumerate(flags) if flag)
