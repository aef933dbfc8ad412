"""The measures of matrix games."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.families.matrix import behaviour
from arena.families.matrix.equilibrium import Play, known_equilibria, mean_nash_conv, verdicts
from arena.families.matrix.solution import written
from arena.games.matrix.repeated import RepeatedGame
from arena.record.design import Lineup
from arena.record.history import StoredMatch, chosen_cells
from arena.solvers.normal_form import nash
from arena.stats.estimates import Bounds, Clusters


class MatrixMeasures:
    """Takes a condition's matches a batch at a time. All but payoffs refer to the moves that were chosen."""

    def __init__(self, game: RepeatedGame, clusters: Clusters, uneven: bool) -> None:
        self._uneven = uneven or game.continuation is not None  # Whether matches differ in length.
        self._game, self._stage, self._clusters = game, game.stage, clusters
        self._joint: dict[Lineup, Array] = {}
        self._counts: dict[Lineup, list[Array]] = {}
        payoffs = game.table.floats
        self._best = payoffs.reshape(-1, game.seats).max(axis=0)
        reach = max(float(np.ptp(self._stage.floats[..., seat], axis=seat).max()) for seat in range(game.seats))
        self.bounds: dict[str, Bounds] = {
            "payoff_per_round": (float(payoffs.min()), float(payoffs.max())),
            "regret": (-reach, reach),
            **dict.fromkeys(("score", "cooperation", "first_offered", "first_letter"), (0.0, 1.0)),
        }

    @property
    def batch(self) -> int:
        """How many matches to take at a time."""
        return max(1, min(2000, 2_000_000 // max(len(self._stage.cells), self._game.longest)))

    def take(
        self, lineup: Lineup, results: Sequence[StoredMatch], deals: Array, payoffs: Array, models: Sequence[bool]
    ) -> dict[str, Array]:
        """Each measure by match and seat, with NaN where it has no value."""
        game, stage, cells = self._game, self._stage, len(self._stage.cells)
        match, chosen = chosen_cells(results, game)
        joint = np.bincount(match * cells + chosen, minlength=len(results) * cells).reshape(-1, *stage.shape)
        axes = set(range(1, game.seats + 1))
        counts = [joint.sum(axis=tuple(axes - {seat + 1})) for seat in range(game.seats)]
        self._joint[lineup] = self._joint.get(lineup, 0) + joint.sum(axis=0)
        tallies = self._counts.setdefault(lineup, [np.zeros((self._clusters.count, size)) for size in stage.shape])
        for tally, own in zip(tallies, counts, strict=True):
            tally += np.column_stack([self._clusters.sum(deals, column) for column in own.T])

        made = counts[0].sum(axis=1, keepdims=True).astype(float)
        made[made == 0] = np.nan
        paid_for = np.array([[result.rounds] for result in results]) if self._uneven else game.longest
        measures = {
            "payoff_per_round": payoffs / paid_for,
            "regret": np.column_stack([self._regret(joint, seat) for seat in range(game.seats)]) / made,
        }
        if game.table.floats.min() >= 0 and self._best.min() > 0:
            measures["score"] = measures["payoff_per_round"] / self._best
        if game.table.cooperation:
            measures["cooperation"] = (
                np.column_stack([own[:, moves[0]] for own, moves in zip(counts, game.table.cooperation, strict=True)])
                / made
            )
        if any(models):
            measures |= {
                name: np.where(models, rates / made, np.nan) for name, rates in self._biases(counts, deals).items()
            }
        return measures

    def _regret(self, joint: Array, seat: int) -> Array:
        """What the best single move would have earned against the others' actual moves, less what was earned."""
        payoffs = self._stage.floats[..., seat]
        others = joint.sum(axis=seat + 1).reshape(len(joint), -1)
        fixed = others @ np.moveaxis(payoffs, seat, -1).reshape(-1, payoffs.shape[seat])
        return np.asarray(fixed.max(axis=1) - joint.reshape(len(joint), -1) @ payoffs.ravel())

    def _biases(self, counts: Sequence[Array], deals: Array) -> dict[str, Array]:
        """How often the move that was offered first, and the one under the first letter, were chosen."""
        shown = [self._game.presented(deal).framing.choices for deal in deals.tolist()]
        letters = [choice.shown[0] for choice in self._game.presented(0).framing.choices]
        picks = {"first_offered": [[choice.legal[0] for choice in each] for each in shown]}
        if self._game.framing.neutral:
            picks["first_letter"] = [
                [c.shown.index(letter) for c, letter in zip(each, letters, strict=True)] for each in shown
            ]
        rows = np.arange(len(deals))
        return {
            name: np.column_stack([own[rows, np.array(moves)[:, seat]] for seat, own in enumerate(counts)])
            for name, moves in picks.items()
        }

    def summary(self) -> tuple[dict[str, Any], dict[Lineup, dict[str, Any]]]:
        """What goes under `overall`, and under each pairing."""
        stage = self._stage
        plays = {
            lineup: Play(stage, self._clusters, counts) for lineup, counts in self._counts.items() if counts[0].any()
        }
        if not plays:
            return {"nash_conv": None}, {}
        pairings = {
            lineup: {
                "rounds": play.rounds,
                "frequencies": [own.tolist() for own in play.frequencies],
                "joint": (self._joint[lineup] / play.rounds).tolist(),
                "nash_conv": mean_nash_conv([play], stage),
                **verdict,
            }
            for (lineup, play), verdict in zip(plays.items(), verdicts([*plays.values()], stage), strict=True)
        }
        return {"nash_conv": mean_nash_conv([*plays.values()], stage)}, pairings

    def fits(self, seats: Sequence[tuple[Lineup, int]]) -> dict[str, Any]:
        """The behavioural fits of the player who had these seats."""
        counts: dict[int, Array] = {}
        for lineup, seat in seats:
            if lineup in self._counts:
                counts[seat] = counts.get(seat, 0) + self._counts[lineup][seat]
        return behaviour.fits(self._stage, counts)

    def about(self) -> dict[str, Any]:
        game, equilibria = self._game, known_equilibria(self._stage)
        return {
            "rounds": None if self._uneven else game.longest,
            "continuation": game.continuation,
            "noise": game.noise,
            "actions": [list(own) for own in game.table.actions],
            "payoffs": game.table.floats.tolist(),
            "equilibria": None if equilibria is None else [written(game.stage, each) for each in equilibria],
            "complete": equilibria is not None and nash.solve(game.stage).complete,
        }
