"""The types of a leaderboard, as `rank --json` prints it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict

from arena.families.leaderboard.board import GameAnchors, Profiles
from arena.runner.sequential import SequentialTest, strictest_of
from arena.stats.estimates import Estimate
from arena.stats.standings import Ratings, Standing, standings
from arena.tasks.rank.settings import RankingSettings


class WinCycle(TypedDict):
    players: list[str]  # Each beats the next, and the last beats the first.
    beyond_noise: bool


class Transitivity(TypedDict):
    transitive: bool
    count: int  # Of the shortest cycles.
    beyond_noise: int
    listed: list[WinCycle]
    condorcet_winner: str | None


class AxiomVerdict(TypedDict):
    verdict: Literal["holds", "broken", "untested"]  # It is untested if the votes give it no occasion.
    witness: str | None  # How it is broken.


class VotingOutcome(TypedDict):
    ratings: dict[str, float]  # The best first.
    chosen: dict[str, float]  # The chance of each that may be chosen.
    axioms: dict[str, AxiomVerdict]


class VoterGroup(TypedDict):
    name: str
    voters: float
    rewards: dict[str, float]
    borda: dict[str, float]
    welfare: dict[str, float]  # By policy: 0 for the alternative that the group likes least, and 1 for its favourite.


class SampleBound(TypedDict):
    size: float
    bound: float  # How far any candidate's agreement with the population may be from that with the sample.
    most_lost: float
    choice: NotRequired[dict[str, str]]  # The winner's stand on each issue.


class LeaderboardDetails(TypedDict, total=False):
    """The parts of a leaderboard that only some methods and some data have."""

    scale: Literal["payoff", "anchored"]
    profiles: Profiles
    anchors: dict[str, GameAnchors]  # By game, for those that count in the mean.
    seat_effects: dict[str, Estimate]  # By game.
    cycles: Transitivity
    maximal_lottery: dict[str, float]  # Where wins have a cycle, the mix of players that none beats.
    nash_average: dict[str, float]  # The same for payoffs.
    alpha_rank: dict[str, float]
    rules: dict[str, VotingOutcome]
    groups: list[VoterGroup]
    policies: dict[str, dict[str, float]]  # The weight of each alternative, under "pooled" and under "maxmin".
    sample: SampleBound
    games: list[str]  # The titles of those that were played.
    methods_of_play: list[str]  # For each run: its games, models and settings, in words.


class Leaderboard(LeaderboardDetails):
    method: str
    ranking: list[Standing]  # The best first.
    notes: list[str]


@dataclass
class LeaderboardDraft:
    """A leaderboard in the making. The steps of a ranking read its settings, and add notes and details to it."""

    method: str
    settings: RankingSettings
    sequential_tests: list[SequentialTest] = field(default_factory=list)  # Of the runs that `precision` stopped.
    notes: list[str] = field(default_factory=list)
    details: LeaderboardDetails = field(default_factory=LeaderboardDetails)

    def standings(self, ratings: Ratings, played: Mapping[str, float]) -> list[Standing]:
        return standings(ratings, played, strictest_of(self.sequential_tests))

    def note_voids(self) -> None:
        self.notes.append(
            "In the ratings a void match goes against whoever made it void. Intervals and places hold however it "
            "would have ended."
        )

    def finish(self, ranking: list[Standing]) -> Leaderboard:
        if self.method not in ("payoff", "representative") and not self.settings.resamples:
            self.notes.append("Without resamples there are no intervals, and no player is told from another.")
        return {"method": self.method, "ranking": ranking, **self.details, "notes": self.notes}
