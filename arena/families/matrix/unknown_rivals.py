"""The best-reply gain against rivals whose strategies aren't known, such as models.

Play doesn't show what a rival would have done after moves that were never made: two players that always cooperate look
the same whether or not they would punish. So the interval assumes nothing of the rival. Its low end is what a change in
the last round alone would gain, or playing safe throughout. Its high end is the best cell in every round. Within those,
the mean is from a fit in which each player remembers one round.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln, logsumexp, xlogy

from arena.agents.player import Automaton
from arena.common.arrays import Array
from arena.families.matrix.equilibrium import security_level
from arena.families.matrix.known_play import mean_length
from arena.families.matrix.stored_moves import rounds_of
from arena.games.matrix.repeated import RepeatedGame
from arena.record.history import StoredMatch
from arena.solvers.normal_form.best_response import own_first
from arena.solvers.normal_form.repeated import DecisionProcess
from arena.stats.estimates import Scale
from arena.stats.samples import Sample

_MAX_CELLS = 36  # Of a game that is fitted.
_MAX_ROUNDS = 2000


class MemoryOneFit:
    """How often each of two seats chose each move, at the start and after each cell, in two halves of the deals.

    It also counts their moves under each presentation.
    """

    def __init__(self, game: RepeatedGame) -> None:
        self._game, self._cells = game, len(game.table.cells)
        self._counts = [np.zeros((2, 1 + self._cells, moves)) for moves in game.table.shape]
        self._by_presentation = [np.zeros((game.presentations, moves)) for moves in game.table.shape]
        self._taken = 0

    @staticmethod
    def fits(game: RepeatedGame) -> bool:
        return game.seats == 2 and len(game.table.cells) <= _MAX_CELLS and 1 < game.longest <= _MAX_ROUNDS

    def take(self, matches: Sequence[StoredMatch]) -> None:
        for match in matches:
            chosen, played = rounds_of(match, self._game)
            states = np.array([0, *(1 + np.ravel_multi_index(tuple(played.T), self._game.table.shape))])[:-1]
            half = self._taken.bit_count() % 2  # The Thue-Morse sequence, which no cycle of labels follows.
            self._taken += 1
            for seat, moves in enumerate(chosen.T):
                np.add.at(self._counts[seat][half], (states[moves >= 0], moves[moves >= 0]), 1)
                np.add.at(self._by_presentation[seat][match.deal % self._game.presentations], moves[moves >= 0], 1)

    def log_evidence_against(self, seat: int, mix: Array) -> float:
        """How much likelier a seat's moves are under some bias, pattern or habit than drawn afresh from a mix.

        The likelihoods are averaged over Jeffreys' prior. So for a seat that does draw from the mix, the ratio passes
        1 / alpha with a probability of at most alpha, however the rounds of a match hang together otherwise.
        """
        after_cells = self._counts[seat].sum(axis=0)
        totals, logs = after_cells.sum(axis=0), []
        for counts in (totals[None], after_cells, self._by_presentation[seat]):
            prior = np.full(len(mix), 0.5)
            logs.append((_log_beta(counts + prior) - _log_beta(prior)).sum())
        return float(logsumexp(logs) - np.log(len(logs)) - xlogy(totals, mix).sum())

    def best_reply_value(self, seat: int) -> float:
        """What the best reply to the fit of one half earns against that of the other, which doesn't flatter it."""
        halves = [self._process(seat, counts) for counts in self._counts[1 - seat]]
        earned = []
        for chosen_on, judged_on in (halves, halves[::-1]):
            best, value = chosen_on.best_values(seat), np.zeros(len(judged_on.chances))
            for left in range(self._game.longest):
                moves = chosen_on.option_values(seat, best[left]).argmax(axis=1)
                value = judged_on.option_values(seat, value)[np.arange(len(value)), moves]
            earned.append(value[0])
        return round(float(np.mean(earned)), 8)  # Without what the traces of moves add.

    def _process(self, seat: int, counts: Array) -> DecisionProcess:
        """Where the rival was never seen, it is taken to punish. A trace of each move gives all fits equal states."""
        punishment = own_first(self._game.stage.floats, seat).max(axis=0).argmin()
        shares = counts + 1e-12
        shares[counts.sum(axis=1) == 0, punishment] = 1
        rival = Automaton(
            (shares / shares.sum(axis=1, keepdims=True)).tolist(), [range(1, 1 + self._cells)] * len(counts)
        )
        return DecisionProcess(self._game, [rival, None] if seat else [None, rival])


def _log_beta(shapes: Array) -> Array:
    return np.asarray(gammaln(shapes).sum(axis=-1) - gammaln(shapes.sum(axis=-1)))


def bounded_gain(
    game: RepeatedGame, seat: int, payoff: Sample, last_round: Sample | None, fit: MemoryOneFit | None
) -> Sample:
    """A seat's gain, from its payoffs in the finished matches and from its regret in their last rounds."""
    earned, length = payoff.seen, mean_length(game)
    most = payoff.short_of(length * float(game.stage.floats[..., seat].max()))
    least = payoff.short_of(length * security_level(game.stage, seat))
    if last_round and last_round.seen.mean >= least.seen.mean:
        least = last_round
    fitted = fit.best_reply_value(seat) - earned.mean if fit else least.seen.mean
    mean = min(max(fitted, least.seen.mean), most.seen.mean)
    scale = Scale(least.scale.low, most.scale.high)
    return Sample(Sample.constant(mean, earned).seen, least.lower, most.seen, scale, choices=least.choices)
