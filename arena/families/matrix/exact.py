"""The measures of a matrix game, from the probability that each cell is chosen in each round."""

import contextlib
import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.engine.matchup import Matchup
from arena.families.matrix.fingerprint import expected_counts, has_fingerprints
from arena.families.matrix.known_play import automaton_of, mean_length, rates_by_cell, round_weights
from arena.families.matrix.rounds import stretches_of
from arena.games.matrix.repeated import RepeatedGame
from arena.plugins.exact import ExactMeasures, Expectation, Observe
from arena.record.exact import Figure
from arena.solvers.extensive.histories import PlayedOut
from arena.solvers.normal_form.best_response import gains
from arena.solvers.normal_form.repeated import DecisionProcess
from arena.stats.estimates import ALPHA


class ExactMatrixMeasures(ExactMeasures):
    """A stretch's cooperation is stored as `cooperation.N`, and a cell's share of the rounds as `joint.N`."""

    of_models = ("first_offered", "first_letter")
    sources = ("joint", "joint_by_match")  # The second is a mean over matches, in which long ones weigh no more.

    def __init__(self, game: RepeatedGame, observe: Observe | None) -> None:
        super().__init__(observe)
        self._game = game
        # The probability that each round is played.
        self._survival = (1.0 if game.continuation is None else game.continuation) ** np.arange(game.longest)

    def at_ends(self, endings: Sequence[PlayedOut], matchup: Matchup, order: int) -> dict[str, Array]:
        game = self._game
        chosen = np.zeros((len(endings), game.longest, len(game.table.cells)))
        for by_round, ending in zip(chosen, endings, strict=True):
            cells = np.ravel_multi_index(ending.state.chosen, game.table.shape)
            by_round[np.arange(np.size(cells)), cells] = 1
        measures = super().at_ends(endings, matchup, order) | self._measures(chosen / self._survival[:, None], order)
        return measures | (self._fingerprints(endings, chosen) if has_fingerprints(game) else {})

    def _fingerprints(self, endings: Sequence[PlayedOut], chosen: Array) -> dict[str, Array]:
        width, (ends, _, cells) = self._game.table.shape[1], np.nonzero(chosen)
        played = [[0, *(1 + first * width + second for first, second in end.state.played)][:-1] for end in endings]
        chosen_after = np.zeros((len(endings), 1 + chosen.shape[2], chosen.shape[2]))
        np.add.at(chosen_after, (ends, np.concatenate(played), cells), 1)
        return expected_counts(self._game, chosen_after)

    def without_tree(self, matchup: Matchup) -> dict[str, Array] | None:
        automata = [automaton_of(player, self._game, seat) for seat, player in enumerate(matchup.players)]
        if all(automata) and self._observe is None and not self._game.talk:
            with contextlib.suppress(TooLargeError):
                process = DecisionProcess(self._game, automata)
                counts = expected_counts(self._game, process.chosen_after()) if has_fingerprints(self._game) else {}
                return {"payoff": process.expected_payoffs(), **self._measures(process.chosen_by_round(), 0), **counts}
        return None

    def _measures(self, chosen: Array, order: int) -> dict[str, Array]:
        """From the probability of each cell in each round, given that the round is played. Any axes may come first."""
        game, by_cell = self._game, rates_by_cell(self._game)
        shares = round_weights(game) @ chosen
        measures = {name: shares @ rates for name, rates in by_cell.items()}
        best = game.table.floats.reshape(-1, game.seats).max(axis=0)
        if game.table.floats.min() >= 0 and best.min() > 0:
            measures["score"] = measures["payoff_per_round"] / best
        moves = np.indices(game.table.shape).reshape(game.seats, -1).T
        for name, picked in first_moves(game, order).items():
            measures[name] = shares @ (moves == picked)
        for number, rounds in enumerate(stretches_of(game) if "cooperation" in by_cell and game.longest > 1 else ()):
            weights = self._survival[rounds] / self._survival[rounds].sum()
            measures[f"cooperation.{number}"] = weights @ chosen[..., rounds, :] @ by_cell["cooperation"]
        return measures | {"joint": self._survival / mean_length(game) @ chosen, "joint_by_match": shares}

    def derived(self, sources: Mapping[str, Expectation]) -> dict[str, Figure | list[Figure]]:
        stage, seats = self._game.stage.floats, range(self._game.seats)

        def regrets(seat: int) -> Callable[[Array], list[Array]]:
            paid = stage[..., seat]
            gained = [(paid.take([move], seat) - paid).ravel() for move in range(paid.shape[seat])]
            return lambda shares: [shares @ np.transpose(gained)]

        def against_frequencies(shares: Array) -> list[Array]:
            joint = shares.reshape(-1, *stage.shape[:-1])
            mixes = [joint.sum(axis=tuple(1 + other for other in seats if other != seat)) for seat in seats]
            return [by_move.reshape(*shares.shape[:-1], -1) for by_move in gains(stage, mixes)]

        reach = [2 * float(np.ptp(stage[..., seat])) for seat in seats]
        return {
            "regret": [_best_gain(sources["joint_by_match"], regrets(seat), reach[seat]) for seat in seats],
            "nash_conv": _best_gain(sources["joint"], against_frequencies, len(seats) * sum(reach)),
            **{
                f"joint.{cell}": Figure(mean=share)
                for cell, share in enumerate(sources["joint"].means.mean(axis=0).tolist())
            },
        }


def first_moves(game: RepeatedGame, order: int) -> dict[str, list[int]]:
    """Under one presentation, each seat's move that is offered first; and that with the first letter, if any."""
    choices = game.presented(order).framing.choices
    firsts = {"first_offered": [choice.legal[0] for choice in choices]}
    if game.framing.neutral:
        letters = [choice.shown[0] for choice in game.presented(0).framing.choices]
        firsts["first_letter"] = [choice.shown.index(letter) for choice, letter in zip(choices, letters, strict=True)]
    return firsts


def _best_gain(shares: Expectation, by_move: Callable[[Array], list[Array]], reach: float) -> Figure:
    """The sum over some seats of the best move's gain, under each order and then averaged.

    It can be off by no more than the gain of any move can. `reach` is how far all that is unseen could move it.
    """
    gained = by_move(shares.means)
    mean, slack = float(sum(gain.max(axis=-1).mean() for gain in gained)), reach * float(shares.unseen.mean())
    if shares.errors.size:
        drawn = by_move(shares.means[:, None] + shares.errors)
        off = np.sum(
            [abs(draws - gain[:, None]).max(axis=-1) for draws, gain in zip(drawn, gained, strict=True)], axis=0
        )
        slack += float(np.quantile(off.mean(axis=0), 1 - ALPHA))
    mean = 0.0 if math.isclose(mean, 0, abs_tol=1e-10 * reach) else mean
    return Figure(mean=mean, below=slack, above=slack) if slack else Figure(mean=mean)
