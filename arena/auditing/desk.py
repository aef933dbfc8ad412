"""Where an audit's questions go: to the models, to a record that is being verified, or to a stand-in."""

from typing import Any

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import ModelSettings
from arena.record.design import Lineup
from arena.record.history import Result
from arena.running.fixture import Fixture
from arena.running.match import Caller

DEALS = 2**48  # An audit's calls are stored under deals below this.


class Desk:
    lanes = 1

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        """A call that can't be afforded raises BudgetError."""
        raise NotImplementedError

    def can_score(self, fixture: Fixture) -> bool:
        """Whether it is worth asking the fixture's model for probabilities."""
        raise NotImplementedError

    def enlist(self, fixture: Fixture, lineup: Lineup) -> None:
        """The audit of a fixture's player is about to play matches with another lineup."""

    def keep(self, lineup: Lineup, result: Result) -> None:
        """One of those matches has ended."""


def deciding(player: ModelPlayer, decide: Any) -> ModelPlayer:
    return ModelPlayer(
        player.model, ModelSettings.model_validate({**player.given.model_dump(), "decide": decide}), player.modules
    )
