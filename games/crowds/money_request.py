"""The 11-20 money request game (Arad and Rubinstein, 2012)."""

from collections.abc import Mapping, Sequence

from pydantic import Field, JsonValue

from arena.games.crowds.crowd import PHRASES, Crowd, templates
from arena.games.moves import MoveKind, Number

REQUESTS = range(11, 21)
BONUS = 20


class MoneyRequest(Crowd):
    """Each asks for 11 to 20 and gets it, with 20 more for asking just one less than the other."""

    id = "money_request"
    phrases = PHRASES | {
        "rules": (
            "You each ask for {low} to {high} points, at the same time, and get what you ask for. Whoever asks for "
            "exactly one less than the other gets {bonus} more."
        ),
    }
    lines, questions = templates("Requests. {what:each}.", "", "How many points do you ask for?")

    size: int = Field(2, alias="seats", ge=2, le=2)
    rounds: int = Field(1, ge=1, le=1000)

    @property
    def kind(self) -> MoveKind:
        return Number(REQUESTS[0], REQUESTS[-1], whole=True)

    @property
    def stage_bounds(self) -> tuple[float, float]:
        return REQUESTS[0], REQUESTS[-2] + BONUS

    def stage(self, moves: Sequence[int]) -> Sequence[float]:
        return [request + BONUS if request == other - 1 else request for request, other in (moves, moves[::-1])]

    def explained(self) -> str:
        return self.say("rules", low=REQUESTS[0], high=REQUESTS[-1], bonus=BONUS)

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{}]
