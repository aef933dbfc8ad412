"""The village of Werewolf and the table of Avalon, under the names that the players know each other by."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, TypeVar

from arena.families.narration.scene import Heard, NarratedScene
from arena.games.hidden_roles import avalon_wording, werewolf_wording
from arena.games.hidden_roles.avalon import PROPOSALS, Avalon, members
from arena.games.hidden_roles.table import Briefing, HiddenRoles
from arena.games.hidden_roles.werewolf import Werewolf
from arena.games.narration.game import Seen
from arena.games.text import series
from arena.plugins.scene import speech
from arena.reporting.pictures import BAD_TONE, GOOD_TONE, BarsPart, LogLine, Picture, ScenePart, Tile, TilesPart, bar
from arena.reporting.text import count

HiddenRoleGame = TypeVar("HiddenRoleGame", bound=HiddenRoles)


class _HiddenRoleScene(NarratedScene[HiddenRoleGame], ABC):
    """Every event that a secret turn may come before is an opener, so the pictures don't tell whether one did."""

    victories: ClassVar[tuple[str, str]]  # Of the many, and of the few.

    def __init__(self, game: HiddenRoleGame) -> None:
        super().__init__(game)
        self.roles: dict[int, str] = {}  # What the viewer knows of each place's role.
        self.doing: dict[int, str] = {}
        self.gone: dict[int, str] = {}
        self.marked: Sequence[int] = ()
        self.tally: tuple[BarsPart, ...] = ()

    def for_spectator(self, facts: Sequence[Seen]) -> list[Picture]:
        return self.for_all_told(facts)

    def opening(self) -> Iterator[LogLine]:
        yield LogLine(f"The roles are dealt in secret: {self.dealt()}.")
        self.roles = {place: briefing.role for place, briefing in self.briefings.items()}
        if self.place is not None:
            briefing = self.briefings[self.place]
            yield LogLine(f"{self.names[self.place]}'s role is {briefing.role}.", self.place)
            if briefing.shown:
                seen = self.seen_as(briefing)
                self.roles |= dict.fromkeys(briefing.shown, seen)
                yield LogLine(f"Known to {self.names[self.place]} as {seen}: {self.game.listed(briefing.shown)}.")

    @abstractmethod
    def dealt(self) -> str:
        """The roles in the game, in words."""

    @abstractmethod
    def seen_as(self, briefing: Briefing) -> str:
        """What a place knows those to be whom its briefing shows it."""

    def hear(self, event: Heard) -> Iterable[LogLine]:
        if event.kind == "say":
            self.marked = [event.who]
        if event.kind != "end":
            return self.told(event)
        few_won, roles = event.what
        self.roles, self.doing, self.is_night, self.tally = dict(roles), {}, False, ()
        self.marked = [place for place, role in roles if (role in self.game.hidden) == few_won]
        self.caption = self.victories[few_won]
        return [LogLine(f"{self.caption}: {self.game.listed(self.marked)}.", is_decisive=True)]

    def people(self, title: str) -> TilesPart:
        tiles = []
        for place, name in enumerate(self.names):
            role, text = self.roles.get(place, ""), self.gone.get(place) or self.doing.get(place, "")
            tone = None if not role else BAD_TONE if role in self.game.hidden or role == "evil" else GOOD_TONE
            tiles.append(Tile(name, place, role, text, tone, place in self.marked, place in self.gone))
        return TilesPart(title, tuple(tiles))

    def counted(self, title: str, voters: Mapping[int, Sequence[int]], labels: Sequence[str]) -> BarsPart:
        """A tally, with the most votes first. `voters` are by the index of a label."""
        bars = [
            bar(labels[choice], None, len(places), f"{len(places)}: {', '.join(self.names[at] for at in places)}")
            for choice, places in sorted(voters.items(), key=lambda entry: (-len(entry[1]), entry[0]))
        ]
        return BarsPart(title, tuple(bars), sum(map(len, voters.values())))


def _voters(votes: Iterable[tuple[int, int]]) -> dict[int, list[int]]:
    voters = defaultdict(list)
    for place, choice in votes:
        voters[choice].append(place)
    return voters


class WerewolfScene(_HiddenRoleScene[Werewolf]):
    games = Werewolf
    victories = ("The village wins", "The wolves win")
    openers = frozenset({"night", "attacked", "dawn", "end"})
    _DEEDS: ClassVar[Mapping[str, str]] = {
        "suggest": "suggests attacking {}",
        "kill": "attacks {}",
        "check": "checks {}",
        "shield": "shields {}",
        "heal": "heals {}",
        "poison": "poisons {}",
        "shoot": "shoots {}",
    }

    def __init__(self, game: Werewolf) -> None:
        super().__init__(game)
        self._number = 0  # Of the latest night or day.
        self._is_tied = False
        self._targets = [*self.names, "nobody"]

    def dealt(self) -> str:
        return self.game.describe_roles(werewolf_wording.counted)

    def seen_as(self, briefing: Briefing) -> str:
        return "wolf"

    def hear(self, event: Heard) -> Iterable[LogLine]:
        kind, who, what, _ = event
        match kind:
            case "night" | "day":
                self._number, self.caption, self.is_night = what, f"{kind.title()} {what}", kind == "night"
                self.doing, self.marked, self.tally = {}, (), ()
                return [LogLine("Night falls." if self.is_night else "The day begins.")]
            case "whisper":
                self.marked = [who]
                return [speech(who, what, "to the wolves")]
            case "vision":
                self.roles.setdefault(who, "wolf" if what else "not a wolf")
                return [LogLine(f"{self.names[who]} is {'a' if what else 'not a'} wolf.", audience="to the seer")]
            case "attacked":
                return [LogLine(f"The wolves have attacked {self.names[who]}.", audience="to the witch")]
            case "dawn":
                self.caption, self.is_night, self.doing, self.marked = f"Day {self._next_day}", False, {}, ()
                return self._leave(what, "died in the night", f"died in night {self._number}")
            case "bid":
                bids = series("and", [f"{self.names[place]} {bid}" for place, bid in what])
                return [LogLine(f"Bids to speak: {bids}.", audience="in secret")]
            case "vote":
                return self._vote(what)
            case "exile":
                how = "is voted out, by lot after a tie" if what and self._is_tied else "is voted out"
                return self._leave(what, how, f"voted out on day {self._number}")
            case "reveal":
                self.roles[who] = what
                return [LogLine(f"{self.names[who]}'s role was {what}.", who)]
        return self._deed(event) if kind in self._DEEDS else super().hear(event)

    def parts(self) -> Iterable[ScenePart]:
        return self.people(f"The village: {self.game.size - len(self.gone)} of {self.game.size} alive"), *self.tally

    @property
    def _next_day(self) -> int:
        return self._number if self.game.first == "night" else self._number + 1

    def _deed(self, event: Heard) -> list[LogLine]:
        kind, who, target, _ = event
        self.marked, self.doing[who] = [who], self._DEEDS[kind].format(self._targets[target])
        if kind != "shoot":
            audience = "to the wolves" if kind in ("suggest", "kill") else "in secret"
            return [LogLine(f"{self.names[who]} {self.doing[who]}.", who, audience=audience)]
        self.roles[who] = "hunter"
        if target < self.game.size:
            self.gone[target] = f"shot by {self.names[who]}"
        return [LogLine(f"{self.names[who]}, the hunter, {self.doing[who]}.", who, is_decisive=True)]

    def _vote(self, votes: Sequence[tuple[int, int]]) -> list[LogLine]:
        self.marked = ()
        for place, target in votes:
            self.doing[place] = f"votes for {self.names[target]}" if target < self.game.size else "abstains"
        if len(votes) > 1:  # Of a private ballot, a seat has only its own.
            voters = _voters(votes)
            self.tally = (self.counted("Votes", voters, [*self.names, "Abstained"]),)
            counts = [len(voters.get(place, ())) for place, _ in votes]
            self._is_tied = counts.count(max(counts)) > 1
        audience = "in secret" if self.game.ballots == "private" else ""
        return [LogLine(f"{self.names[place]} {self.doing[place]}.", place, audience=audience) for place, _ in votes]

    def _leave(self, places: Sequence[int], how: str, when: str) -> list[LogLine]:
        self.gone |= dict.fromkeys(places, when)
        return [LogLine(f"{self.game.listed(places) if places else 'Nobody'} {how}.", is_decisive=True)]


class AvalonScene(_HiddenRoleScene[Avalon]):
    games = Avalon
    victories = ("Good wins", "Evil wins")
    openers = frozenset({"quest", "end"})

    def __init__(self, game: Avalon) -> None:
        super().__init__(game)
        self._fails: list[tuple[bool, int]] = []  # For each quest so far: whether it failed, and by how many cards.
        self._proposals = 0
        self._team: Sequence[int] = ()

    def dealt(self) -> str:
        return self.game.describe_roles(avalon_wording.counted)

    def seen_as(self, briefing: Briefing) -> str:
        if briefing.role != "percival":
            return "evil"
        return "merlin" if len(briefing.shown) == 1 else "merlin or morgana"

    def hear(self, event: Heard) -> Iterable[LogLine]:
        kind, who, what, _ = event
        match kind:
            case "propose":
                self._proposals, self._team = self._proposals + 1, members(what)
                self.caption = f"Quest {len(self._fails) + 1}, proposal {self._proposals} of {PROPOSALS}"
                self.doing, self.marked, self.tally = dict.fromkeys(self._team, "on the team"), self._team, ()
                self.doing[who] = "leads, and is on the team" if who in self._team else "leads"
                return [LogLine(f"{self.names[who]} proposes {self.game.listed(self._team)}.", who)]
            case "say":
                return self.told(event)
            case "vote":
                self.tally = (self.counted("Votes on the team", _voters(what), ("Reject", "Approve")),)
                verbs = ("rejects", "approves")
                return [LogLine(f"{self.names[place]} {verbs[vote]} the team.", place) for place, vote in what]
            case "verdict":
                return [LogLine(f"The team is {'approved' if what else 'rejected'}.", is_decisive=True)]
            case "card":
                played = [(place, "fail" if card else "success") for place, card in what]
                return [LogLine(f"{self.names[at]} plays {card}.", at, audience="in secret") for at, card in played]
            case "quest":
                number, _, failed, fails = what
                self._fails, self._proposals, self.tally = [*self._fails, (failed, fails)], 0, ()
                result = f"Quest {number} {'fails' if failed else 'succeeds'}, with {count(fails, 'fail card')}."
                return [LogLine(result, is_decisive=True)]
            case "assassinate":
                self.caption, self.roles[who], self.marked = "The Assassin's guess", "assassin", [what]
                self.doing = {who: f"names {self.names[what]} as Merlin"}
                return [LogLine(f"{self.names[who]}, the Assassin, {self.doing[who]}.", who, is_decisive=True)]
        return super().hear(event)

    def parts(self) -> Iterable[ScenePart]:
        quests = []
        for index, (size, _) in enumerate(self.game.quests):
            is_next = index == len(self._fails) and self._proposals > 0
            quest = Tile(f"Quest {index + 1}", text=f"team of {size}", is_marked=is_next)
            if index < len(self._fails):
                failed, fails = self._fails[index]
                badge, tone = ("failed", BAD_TONE) if failed else ("succeeded", GOOD_TONE)
                quest = quest._replace(badge=badge, tone=tone, text=count(fails, "fail card"))
            quests.append(quest)
        return TilesPart("The quests", tuple(quests)), self.people("The table"), *self.tally
