"""The measures of matrix games."""

from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array
from arena.families.matrix import behaviour
from arena.families.matrix.behaviour import Fits
from arena.families.matrix.equilibrium import LineupMoves, equilibrium_tests, mean_nash_conv
from arena.families.matrix.result import MatrixResult, PairingPlay
from arena.families.matrix.rounds import CooperationByRound
from arena.families.matrix.stored_moves import chosen_cells
from arena.families.matrix.strategies import StrategyFits
from arena.plugins.analysis import Analysis, Batch
from arena.plugins.tallies import Seat, SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.stored_formats import matrix_of
from arena.reporting.conditions.results import ConditionResult
from arena.stats.estimates import SHARE, Clusters, Scale


class MatrixAnalysis(Analysis):
    """Measures play in a matrix game. All but payoffs refer to the moves chosen, whatever noise made of them."""

    order = 10
    by_opponent = ("cooperation",)

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "matrix" in condition.game

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        game = matrix_of(condition)
        assert game is not None
        self._game, self._stage = game, game.stage
        self._is_uneven = condition.game.get("uneven") or game.continuation is not None  # In the length of matches.
        self._joint: dict[Lineup, Array] = {}
        self._counts: dict[Lineup, list[Array]] = {}  # By seat, cluster and move.
        self._strategies = StrategyFits(condition, game, clusters)
        self._rounds = CooperationByRound(condition, game) if game.table.cooperation and game.longest > 1 else None
        self.batch_size = max(1, min(2000, 2_000_000 // max(len(self._stage.cells), game.longest)))
        payoffs = game.table.floats
        self._best = payoffs.reshape(-1, game.seats).max(axis=0)
        reach = max(float(np.ptp(self._stage.floats[..., seat], axis=seat).max()) for seat in range(game.seats))
        self.scales = {
            "payoff_per_round": Scale(float(payoffs.min()), float(payoffs.max())),
            "regret": Scale(-reach, reach),
            **dict.fromkeys(("score", "cooperation", "first_offered", "first_letter"), SHARE),
        }

    def take(self, batch: Batch) -> dict[str, Array]:
        game, stage, cells = self._game, self._stage, len(self._stage.cells)
        lineup, matches, deals = batch.lineup, batch.matches, batch.deals
        self._strategies.take(batch)
        if self._rounds:
            self._rounds.take(lineup, matches)
        match_index, chosen = chosen_cells(matches, game)
        joint = np.bincount(match_index * cells + chosen, minlength=len(matches) * cells).reshape(-1, *stage.shape)
        axes = set(range(1, game.seats + 1))
        counts = [joint.sum(axis=tuple(axes - {seat + 1})) for seat in range(game.seats)]
        self._joint[lineup] = self._joint.get(lineup, 0) + joint.sum(axis=0)
        tallies = self._counts.setdefault(lineup, [np.zeros((self.clusters.count, size)) for size in stage.shape])
        for tally, seat_counts in zip(tallies, counts, strict=True):
            tally += np.column_stack([self.clusters.sum(deals, column) for column in seat_counts.T])

        moves_made = counts[0].sum(axis=1, keepdims=True).astype(float)
        moves_made[moves_made == 0] = np.nan
        paid_for = np.array([[match.rounds] for match in matches]) if self._is_uneven else game.longest
        measures = {
            "payoff_per_round": batch.measures["payoff"] / paid_for,
            "regret": np.column_stack([self._regret(joint, seat) for seat in range(game.seats)]) / moves_made,
        }
        if game.table.floats.min() >= 0 and self._best.min() > 0:
            measures["score"] = measures["payoff_per_round"] / self._best
        if game.table.cooperation:
            cooperated = [counts[seat][:, moves[0]] for seat, moves in enumerate(game.table.cooperation)]
            measures["cooperation"] = np.column_stack(cooperated) / moves_made
        if any(batch.models):
            for name, picked in self._biases(counts, deals).items():
                measures[name] = np.where(batch.models, picked / moves_made, np.nan)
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
        picks = {"first_offered": [[choice.legal[0] for choice in choices] for choices in shown]}
        if self._game.framing.neutral:
            picks["first_letter"] = [
                [choice.shown.index(letters[seat]) for seat, choice in enumerate(choices)] for choices in shown
            ]
        rows = np.arange(len(deals))
        return {
            name: np.column_stack([counts[seat][rows, moves] for seat, moves in enumerate(np.transpose(by_deal))])
            for name, by_deal in picks.items()
        }

    def result(self, general: ConditionResult, tallies: SeatTallies) -> MatrixResult:
        stage, players = self._stage, self.condition.players
        plays = {
            lineup: LineupMoves(stage, self.clusters, counts)
            for lineup, counts in self._counts.items()
            if counts[0].any()
        }
        tests = equilibrium_tests([*plays.values()], stage)
        pairings = {
            lineup: PairingPlay(
                rounds=play.rounds,
                frequencies=[mix.tolist() for mix in play.frequencies],
                joint=(self._joint[lineup] / play.rounds).tolist(),
                nash_conv=mean_nash_conv([play], stage),
                sampling_alone=floor,
                not_equilibrium=is_refuted,
            )
            for (lineup, play), (floor, is_refuted) in zip(plays.items(), tests, strict=True)
        }
        fits = {name: self._fits(tallies.seats[name]) for name in players}
        for name, strategy in self._strategies.summary().items():
            if name in fits:
                fits[name]["strategy"] = strategy
        return MatrixResult(
            general,
            self._game,
            None if self._is_uneven else self._game.longest,
            mean_nash_conv([*plays.values()], stage) if plays else None,
            pairings,
            fits,
            {name: self._rounds.of(name) for name in general.players} if self._rounds else {},
            {name: tallies.whole_deals["score"][name].means for name in players},
        )

    def _fits(self, seats: Sequence[Seat]) -> Fits:
        """The behavioural fits of the player who had these seats."""
        counts: dict[int, Array] = {}
        for lineup, seat in seats:
            if lineup in self._counts:
                counts[seat] = counts.get(seat, 0) + self._counts[lineup][seat]
        return behaviour.fits(self._stage, counts)
