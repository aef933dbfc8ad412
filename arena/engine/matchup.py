"""A lineup, with all that it takes to play its matches."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from arena.agents.human import Human
from arena.agents.inspection import has_own_dice
from arena.agents.llm.modules.predict import Predict
from arena.agents.llm.modules.reflect import Reflect
from arena.agents.llm.player import ModelPlayer
from arena.agents.player import Player
from arena.games.rules import Game
from arena.record.design import Lineup
from arena.record.history import Observation

if TYPE_CHECKING:
    from arena.engine.match import Match

MAX_DEALS = 10**8


class Observer:
    """Watches matches from outside. It keeps nothing of them, so that one serves many at once."""

    def before(self, match: "Match") -> None:
        """Called once the players are seated, before the first move."""

    async def after(self, match: "Match") -> Observation:
        """What is to be stored with a match that is over. Its measures join those of the game's study."""
        return {}


class DeviationTests(NamedTuple):
    """Which deviations are forced on a market's firms. The fields are keys under `deviation`."""

    tests: Sequence[str]
    lasting: int
    least_cut: float


FIRST_TESTS = DeviationTests(("undercut",), 5, 0.01)  # Those of a run that doesn't name any.


@dataclass(frozen=True, eq=False)
class Matchup:
    """A game with a player in each seat, and the settings under which they play so many deals."""

    lineup: Lineup
    game: Game[Any, Any]
    players: tuple[Player, ...]
    matches: int
    seed: int
    on_invalid: str
    horizon: int = 0  # For how many rounds a fork of the deviation test goes on.
    observers: Sequence[Observer] = ()
    assistants: Mapping[str, ModelPlayer] = field(default_factory=dict)  # The models that the rules consult, by role.
    chain: int | None = None  # Lessons pass from deal to deal in chains of this many. With None, all are one chain.
    deviations: DeviationTests = FIRST_TESTS

    @property
    def has_models(self) -> bool:
        return bool(self.assistants) or any(isinstance(player, ModelPlayer) for player in self.players)

    @property
    def has_human(self) -> bool:
        return any(isinstance(player, Human) for player in self.players)

    @functools.cached_property
    def reflects(self) -> bool:
        """Whether lessons pass from each deal to the next, so that they must be played in order."""
        return self._uses(Reflect)

    @functools.cached_property
    def seats_with_own_dice(self) -> list[int]:
        return [seat for seat, player in enumerate(self.players) if has_own_dice(player)]

    def chain_of(self, deal: int) -> range:
        """The deals along which lessons pass, among which this one is."""
        if not self.reflects:
            return range(deal, deal + 1)
        start = deal - deal % self.chain if self.chain else 0
        return range(start, start + (self.chain or MAX_DEALS))

    @functools.cached_property
    def forecasts(self) -> bool:
        """Whether a player forecasts the others' moves."""
        return self._uses(Predict)

    def _uses(self, kind: type) -> bool:
        models = [player for player in self.players if isinstance(player, ModelPlayer)]
        return any(isinstance(module, kind) for player in models for module in player.modules)
