"""The settings of a ranking, and its methods by the data that they need."""

from typing import Annotated, Literal

from pydantic import Field

from arena.config.settings import Checked, Text

BY_GROUP = ("egalitarian", "maxmin")
BY_VOTER = (*BY_GROUP, "representative")
BY_VOTES = ("borda", "copeland", "kemeny", "kemeny_approximate", *BY_VOTER)
BY_WINS = ("bradley_terry", "maximal_lottery", *BY_VOTES)
METHODS = ("payoff", "alpha_rank", "nash_average", *BY_WINS)


class RankingSettings(Checked):
    """The keys of `arena rank`, which docs/reference/rankings.md and docs/how-to/rank-votes.md explain."""

    method: str | None = None
    seat_effect: Literal["auto", True, False] = "auto"
    unit: str | None = None
    resamples: int = Field(500, ge=0, le=100_000)
    compare: bool | None = None
    unranked: Literal["last", "unknown"] = "last"
    groups: Annotated[int, Field(ge=1, le=100)] | str | None = None
    beta: float = Field(0.1, gt=0)
    candidates: Text | None = None
