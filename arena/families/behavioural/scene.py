"""The dictator, trust and centipede games on show: who holds what, after each move."""

from collections.abc import Iterable, Sequence

from arena.families.bargaining.scene import split
from arena.families.narration.scene import Heard, NarratedScene
from arena.games.behavioural.centipede import TAKE, Centipede
from arena.games.behavioural.dictator import Dictator
from arena.games.behavioural.trust import TrustGame
from arena.reporting.pictures import BarsPart, LogLine, SceneBar, ScenePart


def _holdings(names: Sequence[str], bars: Sequence[SceneBar]) -> list[BarsPart]:
    return [BarsPart(f"Points, as {' : '.join(names)}", tuple(bars))]


class DictatorScene(NarratedScene[Dictator]):
    games = Dictator

    def __init__(self, game: Dictator) -> None:
        super().__init__(game)
        self._bars = [split("At the start", (game.pie, 0))]

    def seat_names(self) -> Sequence[str]:
        return "Dictator", "Recipient"

    def hear(self, event: Heard) -> Iterable[LogLine]:
        self._bars.append(split("After the gift", (self.game.pie - event.what, event.what)))
        return self.told(event)

    def parts(self) -> Iterable[ScenePart]:
        return _holdings(self.names, self._bars)


class TrustScene(NarratedScene[TrustGame]):
    games = TrustGame

    def __init__(self, game: TrustGame) -> None:
        super().__init__(game)
        self._held = (game.endowment, game.endowment)
        self._bars = [split("At the start", self._held)]

    def seat_names(self) -> Sequence[str]:
        return "Sender", "Receiver"

    def hear(self, event: Heard) -> Iterable[LogLine]:
        (sender, receiver), amount, multiplier = self._held, event.what, self.game.multiplier
        if event.kind == "send":
            label, self._held = f"{amount} sent, times {multiplier}", (sender - amount, receiver + multiplier * amount)
        else:
            label, self._held = f"{amount} sent back", (sender + amount, receiver - amount)
        self._bars.append(split(label, self._held))
        return self.told(event)

    def parts(self) -> Iterable[ScenePart]:
        return _holdings(self.names, self._bars)


class CentipedeScene(NarratedScene[Centipede]):
    games = Centipede

    def __init__(self, game: Centipede) -> None:
        super().__init__(game)
        self._fates: list[str] = []

    def hear(self, event: Heard) -> Iterable[LogLine]:
        self._fates.append("taken" if event.what == TAKE else "passed")
        self.caption = f"Turn {len(self._fates)}"
        return self.told(event)

    def parts(self) -> Iterable[ScenePart]:
        game, bars = self.game, []
        for passes in range(game.turns + 1):
            piles = (game.large * 2**passes, game.small * 2**passes)[:: -1 if passes % 2 else 1]
            fate = self._fates[passes] if passes < len(self._fates) else ""
            label = f"{passes + 1}. {self.names[passes % 2]}" if passes < game.turns else "If all pass"
            is_end = fate == "taken" or passes == game.turns == self._fates.count("passed")
            bars.append(split(label, piles, fate, is_marked=is_end)._replace(is_pale=not (fate or is_end)))
        return [BarsPart(f"What taking the large pile pays, as {' : '.join(self.names)}", tuple(bars))]
