"""What was found in a matrix game: play beside each equilibrium, and what explains it."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypedDict

import numpy as np

from arena.common.arrays import Array
from arena.families.matrix import charts, tables
from arena.families.matrix.behaviour import Fits
from arena.families.matrix.equilibrium import all_equilibria, known_equilibria
from arena.families.matrix.rounds import Stretch
from arena.families.matrix.solution import written
from arena.games.matrix.repeated import RepeatedGame
from arena.plugins.analysis import Across, Fields, MainResult
from arena.record.design import Lineup
from arena.record.measures import Measure, rate
from arena.reporting.conditions import tables as usual
from arena.reporting.conditions.best_replies import equilibrium_table
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.tables import Table
from arena.reporting.text import interval, percent
from arena.stats.estimates import Estimate, Estimates, excludes
from arena.stats.samples import Sample

_COOPERATION = {"cooperation": rate("Cooperation")}
_BIASES = {"first_offered": rate("Picks first offered"), "first_letter": rate("Picks first letter")}
_SHOWN_MOVES = 12  # A page shows the table of a game with at most so many for a seat.


class PairingPlay(TypedDict):
    """How one lineup played. Its NashConv and its verdict are of single rounds."""

    rounds: int
    frequencies: list[list[float]]  # By seat and move.
    joint: Any  # The share of rounds in each cell, with an axis for each seat.
    nash_conv: Estimate
    sampling_alone: Estimate
    not_equilibrium: bool


_UNTOLD = (
    "In some wording, seats weren't told how many rounds there are. Best replies and equilibria are still those of a "
    "player that knows."
)


@dataclass
class MatrixResult(MainResult):
    game: RepeatedGame
    length: int | None  # None if matches differ in it.
    nash_conv: Estimate | None
    plays: dict[Lineup, PairingPlay]
    fits: dict[str, Fits]  # By player, as are the rest.
    by_round: dict[str, list[Stretch]]
    scores: dict[str, Sample]
    fingerprints: dict[str, Estimates]

    telling = "cooperation"

    @property
    def rounds(self) -> int | None:
        return self.length

    @property
    def actions(self) -> Sequence[Sequence[str]]:
        return self.game.table.actions

    @functools.cached_property
    def equilibria(self) -> list[list[Array]]:
        """Each seat's mix in each, if the game is small enough to solve for a report."""
        return [[np.array(mix, float) for mix in profile] for profile in known_equilibria(self.game.stage) or ()]

    @property
    def is_solved(self) -> bool:
        """Whether those are all of its equilibria."""
        return all_equilibria(self.game.stage) is not None

    @property
    def named_plays(self) -> list[tuple[str, PairingPlay]]:
        names = self.general.names
        played = [lineup for lineup in self.general.pairings if lineup in self.plays]
        return [(" v ".join(names[name] for name in lineup.players), self.plays[lineup]) for lineup in played]

    @property
    def neutral_share(self) -> float | None:
        """How often a model without bias picks the first move, if all seats have as many."""
        sizes = {len(moves) for moves in self.actions}
        return 1 / sizes.pop() if len(sizes) == 1 else None

    def fields(self) -> Fields:
        game, facts, equilibria = self.game, self.general.condition.game, known_equilibria(self.game.stage)
        about = {
            **({"family": facts["family"]} if "family" in facts else {}),
            "rounds": self.length,
            "continuation": game.continuation,
            "noise": game.noise,
            "actions": [list(moves) for moves in self.actions],
            "payoffs": game.table.floats.tolist(),
            "equilibria": None if equilibria is None else [written(game.stage, profile) for profile in equilibria],
            "complete": self.is_solved,
        }
        players: dict[str, dict[str, object]] = defaultdict(dict)
        for name, stretches in self.by_round.items():
            players[name]["by_round"] = stretches
        for name, fingerprint in self.fingerprints.items():
            players[name]["fingerprint"] = fingerprint
        for name, fits in self.fits.items():
            players[name]["fits"] = fits
        unplayed = {"joint": None, "nash_conv": None}
        pairings = {lineup: self.plays.get(lineup, unplayed) for lineup in self.general.pairings}
        return Fields(about, {"nash_conv": self.nash_conv}, pairings, players)

    def rules(self) -> Table | None:
        is_small = self.game.seats == 2 and max(self.game.table.shape) <= _SHOWN_MOVES
        return tables.payoff_matrix(self.game.table) if is_small else None

    def tables(self) -> Iterator[Table]:
        general, neutral = self.general, self.neutral_share
        against = {"regret": Measure("Regret a round"), **_COOPERATION}
        note = (
            f"A model that ignores order and letters picks the first {percent(neutral)} of the time." if neutral else ""
        )
        yield usual.payoff_table(general, self.length != 1, _COOPERATION, [partial(charts.cooperation, self)])
        yield equilibrium_table(general)
        yield tables.play_table(self)
        yield usual.opponent_table(general, general.focus, against)
        yield usual.comparison_table(general)
        yield tables.fingerprint_table(self)
        yield tables.fit_table(self)
        yield usual.reply_table(general, _BIASES, note)

    def cautions(self) -> Iterator[str]:
        yield from super().cautions()
        biases = {"first_offered": "the move that is offered first", "first_letter": "the first letter"}
        if not (neutral := self.neutral_share):
            return
        for name, player in self.general.players.items():
            habits = [
                f"{what} {interval(picks, share=True)} of the time"
                for measure, what in biases.items()
                if excludes(picks := player.estimates.get(measure), neutral)
            ]
            if habits:
                who = self.general.names[name]
                yield f"Labels matter: {who} picks {' and '.join(habits)}, where {percent(neutral)} would be neutral."

    @property
    def telling_columns(self) -> Mapping[str, Measure]:
        return _COOPERATION

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        is_comparable = len(run) > 1 and len({result.condition.size for result in run}) == 1
        families = family_scores(results, run) if is_comparable else {}
        return Across(
            {"families": families},
            tables=[tables.family_table(families)] if families else [],
            warnings=[_UNTOLD] if any(result.general.condition.game.get("untold") for result in results) else [],
            glossary=tables.glossary(any(result.length != 1 for result in results)),
        )


class FamilyScores(TypedDict):
    conditions: int
    players: dict[str, Estimate | None]


def family_scores(results: Sequence[MatrixResult], run: Sequence[ConditionResult]) -> dict[str, FamilyScores]:
    """Each player's score in each family of ordinal games: its points as a share of the most that it could get."""
    families = defaultdict(list)
    for result in results:
        if family := result.general.condition.game.get("family"):
            families[family].append(result)
    names = run[0].condition.players

    def score(name: str, members: Sequence[MatrixResult]) -> Estimate | None:
        return Sample.mean_of([game.scores[name] for game in members]).estimate()

    everywhere = [name for name in names if all(name in result.condition.players for result in run)]
    return {
        family: FamilyScores(conditions=len(members), players={name: score(name, members) for name in everywhere})
        for family, members in sorted(families.items())
    }
