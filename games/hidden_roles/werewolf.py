"""Werewolf. The defaults are those of Xu, Yu, Fang, Wang and Wu (2024)."""

import functools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.games.hidden_roles import werewolf_wording as wording
from arena.games.hidden_roles.table import Briefing, HiddenRoles
from arena.games.hidden_roles.talk import mentioned
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Number
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.moderator import NOBODY, Ask, Event, Moderator, Script, evenly

BID = Number(0, 4, whole=True)
_SPECIAL = ("seer", "doctor", "witch", "hunter")


@dataclass
class _Village:
    roles: tuple[str, ...]
    alive: list[int]
    potions: set[str] = field(default_factory=lambda: {"heal", "poison"})

    def living(self, role: str) -> list[int]:
        return [place for place in self.alive if self.roles[place] == role]

    def besides(self, *places: int) -> list[int]:
        return [place for place in self.alive if place not in places]


class Werewolf(HiddenRoles):
    """Wolves kill by night; by day the village talks and votes someone out."""

    id = "werewolf"
    sides = ("village", "wolves")
    hidden = frozenset({"wolf"})
    suspected = "a wolf"
    lines = wording.LINES
    questions = wording.QUESTIONS

    size: int = Field(7, alias="seats", ge=5, le=12)
    wolves: int | None = Field(None, ge=1, description="By default 1, from 7 seats 2, and from 11 seats 3.")
    seer: bool = True
    doctor: bool = True
    witch: bool = False
    hunter: bool = False
    first: Literal["night", "day"] = "night"
    wolves_win: Literal["parity", "majority"] = "parity"
    days: int | None = Field(None, ge=1, le=100, description="After so many, the wolves win. By default, one a seat.")
    night_talk: bool = Field(True, description="Whether each wolf sends the others a message before the kill.")
    killer: Literal["last", "random"] = Field("last", description="Who picks the victim. The last hears suggestions.")
    speaking: Literal["turns", "bids", "none"] = "turns"
    speeches: int = Field(8, ge=1, le=100, description="A day's speeches, when they are bid for.")
    voting: Literal["plurality", "majority"] = "plurality"
    ballots: Literal["public", "private"] = "public"
    abstain: bool = True
    ties: Literal["random", "none"] = "random"
    reveal: bool = Field(False, description="Whether the role of whoever leaves the game is told.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self._wolves_prevail(self.pack, self.size):
            raise InputError(f"{self.pack} wolves among {self.size} seats have won before the start; use fewer")
        if len(self.roles) > self.size:
            raise InputError(f"{self.size} seats are too few for {self.describe_roles(wording.counted)}; add seats")
        return self

    @property
    def pack(self) -> int:
        """The number of wolves."""
        return self.wolves or (3 if self.size >= 11 else 2 if self.size >= 7 else 1)

    def _wolves_prevail(self, wolves: int, alive: int) -> bool:
        return 2 * wolves > alive if self.wolves_win == "majority" else 2 * wolves >= alive

    @property
    def last_day(self) -> int:
        return self.days or self.size

    @property
    def most_turns(self) -> int:
        """The most times that a match can ask for moves."""
        talk = {"turns": self.size, "bids": 2 * self.speeches, "none": 0}[self.speaking]
        return self.last_day * (2 * self.pack + 4 + talk + 1) + 1

    @functools.cached_property
    def roles(self) -> tuple[str, ...]:
        named = ("wolf",) * self.pack + tuple(role for role in _SPECIAL if getattr(self, role))
        return named + ("villager",) * (self.size - len(named))

    @property
    def widest(self) -> Mapping[str, MoveKind]:
        kinds: dict[str, MoveKind] = {"choose": self.among(*range(self.size + 1))}
        if self.speaking != "none" or (self.night_talk and self.pack > 1):
            kinds["say"] = self.speech
        if self.speaking == "bids":
            kinds["bid"] = BID
        return kinds

    def briefing(self, roles: Sequence[str], place: int) -> Briefing:
        pack = [other for other, role in enumerate(roles) if role == "wolf" and other != place]
        return Briefing(roles[place], tuple(pack) if roles[place] == "wolf" else ())

    def play(self, moderator: Moderator, roles: tuple[str, ...]) -> Script:
        village = _Village(roles, list(moderator.everyone))
        phases = (self._night, self._day) if self.first == "night" else (self._day, self._night)
        for moderator.round in range(1, self.last_day + 1):
            for phase in phases:
                leaving = yield from phase(moderator, village)
                yield from self._leave(moderator, village, leaving)
                wolves = len(village.living("wolf"))
                if not wolves or self._wolves_prevail(wolves, len(village.alive)):
                    return bool(wolves)
        return True

    def _night(self, moderator: Moderator, village: _Village) -> Script:
        """Play a night, and return who died in it."""

        def act(kind: str, who: int, places: Sequence[int], to: Sequence[int] = ()) -> Ask:
            return moderator.ask(kind, who, self.among(*places), to, covert=True)

        moderator.tell("night", what=moderator.round)
        wolves = village.living("wolf")
        prey = village.besides(*wolves)
        if self.night_talk and len(wolves) > 1:
            for wolf in wolves:
                yield moderator.ask("whisper", wolf, self.speech, wolves, covert=True)
        if self.killer == "last":
            for wolf in wolves[:-1]:
                yield act("suggest", wolf, prey, wolves)
        killer = wolves[-1] if self.killer == "last" else (yield moderator.draw("killer", evenly(wolves)))
        victim = yield act("kill", killer, prey, wolves)
        dead = {victim}
        for seer in village.living("seer"):
            checked = yield act("check", seer, village.besides(seer))
            moderator.tell("vision", checked, village.roles[checked] == "wolf", [seer])
        for doctor in village.living("doctor"):
            dead.discard((yield act("shield", doctor, village.alive)))
        for witch in village.living("witch"):
            if "heal" in village.potions:
                moderator.tell("attacked", victim, to=[witch])
                if (yield act("heal", witch, [victim, self.size])) == victim:
                    village.potions.remove("heal")
                    dead.discard(victim)
                    continue
            if "poison" in village.potions:
                poisoned = yield act("poison", witch, [*village.besides(witch), self.size])
                if poisoned != self.size:
                    village.potions.remove("poison")
                    dead.add(poisoned)
        moderator.tell("dawn", what=tuple(sorted(dead)))
        return sorted(dead)

    def _day(self, moderator: Moderator, village: _Village) -> Script:
        """Play a day, and return a list of whoever was voted out."""
        moderator.tell("day", what=moderator.round)
        if self.speaking == "turns":
            for speaker in village.alive:
                yield moderator.ask("say", speaker, self.speech)
        elif self.speaking == "bids":
            speaker, said = NOBODY, ""
            for _ in range(self.speeches):
                bids = yield moderator.ask_all("bid", dict.fromkeys(village.besides(speaker), BID), to=())
                top = [place for place, bid in bids.items() if bid == max(bids.values())]
                named = [place for place in mentioned(said, self.names) if place in top]  # They get twice the chance.
                speaker = yield moderator.draw("speaker", evenly(top + named))
                said = yield moderator.ask("say", speaker, self.speech)
        abstention = [self.size] if self.abstain else []
        ballots = {place: self.among(*village.besides(place), *abstention) for place in village.alive}
        votes = yield moderator.ask_all("vote", ballots, None if self.ballots == "public" else ())
        counts = Counter(votes.values())
        most = max(counts[place] for place in village.alive)
        top = [place for place in village.alive if counts[place] == most]
        if (self.voting == "majority" and 2 * most <= len(village.alive)) or (len(top) > 1 and self.ties == "none"):
            top = []
        exiled = [(yield moderator.draw("tie", evenly(top)))] if len(top) > 1 else top
        moderator.tell("exile", what=tuple(exiled))
        return exiled

    def _leave(self, moderator: Moderator, village: _Village, leaving: Sequence[int]) -> Script:
        """Take players out of the game, and with them anyone whom a hunter then shoots."""
        village.alive = village.besides(*leaving)
        for place in leaving:
            if self.reveal:
                moderator.tell("reveal", place, village.roles[place])
            if village.roles[place] == "hunter" and village.living("wolf"):
                shot = yield moderator.ask("shoot", place, self.among(*village.alive, self.size), covert=True)
                if shot != self.size:
                    yield from self._leave(moderator, village, [shot])

    def present(self, facts: Seen) -> list[int]:
        gone: set[int] = set()
        for event in facts.events:
            if event.kind in ("dawn", "exile", "shoot"):
                gone.update([event.what] if event.kind == "shoot" else event.what)
        return [place for place in range(self.size) if place not in gone]

    def allowed(self, facts: Seen) -> Callable[[int, str], bool]:
        roles: dict[int, str] = {}
        is_wolf = dict.fromkeys(range(self.size), False) if facts.briefing.role == "wolf" else {}
        is_wolf |= dict.fromkeys(facts.briefing.shown, True)
        for kind, who, what in facts.events:
            if kind == "end":
                roles |= dict(what[1])
            elif kind in ("reveal", "shoot"):
                roles[who] = what if kind == "reveal" else "hunter"
            elif kind in ("vision", "attacked"):
                is_wolf[who] = bool(what)
            elif kind == "dawn" and not self.witch:  # Only a witch can kill a wolf by night.
                is_wolf |= dict.fromkeys(what, False)
        return lambda place, role: (
            roles.get(place, role) == role and (place not in is_wolf or is_wolf[place] == (role == "wolf"))
        )

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        """Secret moves that would lead to what the seat heard next. One in ten is left random, in case they don't."""
        step = state.step
        if not isinstance(step, Ask):
            return super().guess(state, facts, coming, luck)
        later = {event.kind: event for event in reversed(coming)}  # The next event of each kind.
        if step.kind == "bid":
            speaker = later["say"].who if "say" in later else facts.place
            return {place: BID.high if place == speaker else 0 for place in step.wanted}
        dead = later["dawn"].what if "dawn" in later else ()
        likely = {"vote": later["exile"].what if "exile" in later else (), "heal": [self.size] if dead else []}
        if step.kind == "kill":
            likely["kill"] = [later["attacked"].who] if "attacked" in later else dead
        elif step.kind in ("shield", "poison"):
            victim = next(event.what for event in reversed(state.events) if event.kind == "kill")
            likely["shield"] = [] if victim in dead else [victim]
            likely["poison"] = [place for place in dead if place != victim] or [self.size]
        legal = {
            place: [target for target in likely.get(step.kind, ()) if target in (kind.options or ())]
            for place, kind in step.wanted.items()
        }
        return {place: luck.choice(targets) for place, targets in legal.items() if targets and luck.random() < 0.9}

    def rules(self, place: int, briefing: Briefing | None) -> str:
        return wording.rules(self, place, briefing)

    def situation(self, facts: Seen) -> str:
        visions = [
            f"{self.names[who]} is {'' if wolf else 'not '}a wolf"
            for kind, who, wolf in facts.events
            if kind == "vision"
        ]
        known = f" You have seen that {'; '.join(visions)}." if visions else ""
        return f"You are {self.names[facts.place]}. Still in the game: {self.listed(self.present(facts))}.{known}"

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [
            {"talk_limit": 40},
            {"seats": 6, "wolves": 2, "witch": True, "hunter": True, "reveal": True, "first": "day", "speaking": "none",
             "wolves_win": "majority", "ties": "none", "roles_by_seat": True},
            {"seats": 5, "speaking": "bids", "speeches": 2, "killer": "random", "voting": "majority",
             "ballots": "private", "abstain": False, "days": 2},
        ]  # fmt: skip
