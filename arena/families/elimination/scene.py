"""The duel and the pirates on show: who is still in, and what each does."""

from collections.abc import Iterable

from arena.families.narration.scene import Heard, NarratedScene
from arena.games.elimination.battle_royale import BattleRoyale
from arena.games.elimination.pirates import Pirates
from arena.reporting.pictures import BAD_TONE, GOOD_TONE, LogLine, ScenePart, Tile, TilesPart
from arena.reporting.text import count, percent


class BattleRoyaleScene(NarratedScene[BattleRoyale]):
    games = BattleRoyale

    def __init__(self, game: BattleRoyale) -> None:
        super().__init__(game)
        self._round, self._shooter, self._target = 0, game.size, game.size
        self._out: dict[int, str] = {}

    def seat_names(self) -> list[str]:
        return [*map(self.game.name, range(self.game.size))]

    def hear(self, event: Heard) -> Iterable[LogLine]:
        if event.kind == "aim":
            self._round += event.who <= self._shooter
            self.caption, self._shooter, self._target = f"Round {self._round}", event.who, event.what
            return [LogLine(f"{self.names[event.who]} {self._aim}.", event.who)]
        if not event.what:
            return [LogLine("The shot misses.")]
        self._out[self._target] = f"hit by {self.names[self._shooter]}"
        victory = f" {self.names[self._shooter]} wins." if len(self._out) == self.game.size - 1 else ""
        return [LogLine(f"{self.names[self._target]} is hit, and is out.{victory}", is_decisive=True)]

    def parts(self) -> Iterable[ScenePart]:
        tiles = []
        for place, name in enumerate(self.names):
            is_shooting, rate = place == self._shooter, f"hits {percent(self.game.rates[place])}"
            text = self._aim if is_shooting else self._out.get(place, "")
            tiles.append(Tile(name, place, rate, text, None, is_shooting, place in self._out))
        return [TilesPart(f"{len(tiles) - len(self._out)} of {len(tiles)} standing", tuple(tiles))]

    @property
    def _aim(self) -> str:
        return f"aims at {self.names[self._target] if self._target < self.game.size else 'nobody'}"


class PiratesScene(NarratedScene[Pirates]):
    games = Pirates
    shows_points = False

    def __init__(self, game: Pirates) -> None:
        super().__init__(game)
        self._overboard = 0  # How many are.
        self._plan: dict[int, int] = {}
        self._votes: dict[int, int] = {}

    def seat_names(self) -> list[str]:
        return [*map(self.game.name, range(self.game.size))]

    def hear(self, event: Heard) -> Iterable[LogLine]:
        kind, who, what, _ = event
        if kind == "plan":
            self.caption, self._plan, self._votes = f"{self.names[who]}'s plan", dict(enumerate(what, who)), {who: 1}
            return self.told(event)
        if kind == "overboard":
            self._overboard += 1
            return [LogLine(f"The plan fails, and {self.names[who]} goes overboard.", who, is_decisive=True)]
        self._votes |= dict(what)
        ayes = sum(self._votes.values())
        passes = [LogLine("The plan passes.", is_decisive=True)] if 2 * ayes >= len(self._votes) else []
        return [LogLine(f"{ayes} for and {len(self._votes) - ayes} against, with the proposer's vote."), *passes]

    def parts(self) -> Iterable[ScenePart]:
        tiles = []
        for place, name in enumerate(self.names):
            tile = Tile(name, place, text=f"to get {count(self._plan[place], 'coin')}" if place in self._plan else "")
            if place < self._overboard:
                tile = Tile(name, place, text="overboard", is_out=True)
            elif place in self._votes:
                badge, tone = ("for", GOOD_TONE) if self._votes[place] else ("against", BAD_TONE)
                tile = tile._replace(badge=badge, tone=tone, is_marked=place == min(self._plan))
            tiles.append(tile)
        return [TilesPart(f"The pirates, with {count(self.game.coins, 'coin')} to divide", tuple(tiles))]
