"""What the four kinds of audit have in common."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from typing import Any, cast

from arena.agents.scripted.exploit import Response
from arena.calls.sources import CallSource
from arena.engine.matchup import Matchup
from arena.games.rules import Game
from arena.solvers.extensive.tree import Tree
from arena.tasks.audit.findings import AuditFindings, AuditHeading, ConditionLabel

LineupLabels = Mapping[str, ConditionLabel]  # Each lineup's condition, by the lineup's key.


class AuditCase(ABC):
    """The audit of one player in one game. Call `ask`, then `refine` until it is done, and then read the `findings`."""

    tree: Tree | None = None  # If the audit lists the whole tree.
    too_large = ""  # Why there is no tree, if one was wanted.

    def __init__(self, matchup: Matchup) -> None:
        self.matchups = [matchup]  # Its framings: conditions that differ only in wording or in the model's settings.

    def key(self) -> Hashable:
        """What is equal for matchups that are framings of one case."""
        return self.matchups[0].lineup.key

    def meet(self, cases: Mapping[Hashable, "AuditCase"]) -> None:  # noqa: B027
        """Find among the cases of the run, which go by their keys, any that this one is to be compared with."""

    async def ask(self, call_source: CallSource) -> None:  # noqa: B027
        """Put the questions without which there are no findings."""

    async def refine(self) -> bool:
        """Ask one batch more to narrow the intervals, or return False if there is no more to ask."""
        return False

    @abstractmethod
    def findings(self, labels: LineupLabels) -> AuditFindings: ...

    def compare(self) -> None:  # noqa: B027
        """Once every case has its findings, add to this one's how they compare with the others'."""

    def add_responses(self, by_fingerprint: dict[str, Response]) -> None:  # noqa: B027
        """Add the best response to the player in each game, if this kind finds one that `exploit` can play."""

    def _heading(self, labels: LineupLabels) -> AuditHeading:
        first, *others = (labels[matchup.lineup.key] for matchup in self.matchups)
        shared = {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}
        game = self.matchups[0].game
        return {
            "player": self.matchups[0].lineup.players[0],
            "game": {
                "title": game.title,
                "seats": game.seats,
                "unit": game.noun,
                "rounds": cast(int | None, game.parameters().get("rounds")),
                "player_names": [*game.player_names] if game.player_names else None,
            },
            "condition": shared,
        }


def game_in_words(game: Game[Any, Any]) -> str:
    """A game with its simple parameters, as a user would type it."""
    given = [f"game.{key}={value}" for key, value in game.parameters().items() if isinstance(value, str | int | float)]
    return " ".join([game.title, *given])
