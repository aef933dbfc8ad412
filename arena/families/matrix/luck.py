"""The luck in a matrix game: of noise, of a random end, and of moves whose probabilities are known.

As in AIVAT (Burch and others, 2018), a draw's luck is the value of what came, less that of what might have come. The
values are those of a match in which each player of unknown strategy remembers one round, and plays as in earlier deals.
"""

import functools
from collections.abc import Sequence

import numpy as np

from arena.agents.player import Automaton
from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.families.matrix.known_play import mean_length, rates_by_cell
from arena.games.matrix.repeated import RepeatedGame
from arena.plugins.luck import LuckModel, Terms, recorded_shares, shrunk
from arena.record.history import History
from arena.record.stored_formats import moves_as_played
from arena.solvers.normal_form.repeated import DecisionProcess, noise_matrix

_MAX_CELLS, _MAX_STATES = 128, 256
_MAX_ENTRIES = 500_000  # Rounds times cells.
_HORIZON = 30  # With more rounds left than this, states are valued as with this many.


class MatrixLuck(LuckModel):
    """`automata` has each seat's strategy, where it is known. Raises TooLargeError if they or the game are too large.

    It works on *figures*: each seat's payoff, and then each seat's cooperation if the game has that.
    """

    def __init__(self, game: RepeatedGame, automata: Sequence[Automaton | None]) -> None:
        table, cells = game.table, len(game.table.cells)
        if cells > _MAX_CELLS or cells * mean_length(game) > _MAX_ENTRIES:
            raise TooLargeError("the game is too large to value")
        self._game, self._noise = game, noise_matrix(game)
        self._unknown = [seat for seat, automaton in enumerate(automata) if automaton is None]
        strategies = [
            automaton or _remembering(moves, cells) for automaton, moves in zip(automata, table.shape, strict=True)
        ]
        process = DecisionProcess(game, strategies, _MAX_STATES)
        self._successors = process.successors
        self._mixes = [  # By seat, state and move.
            np.array(strategy.probabilities, float)[states]
            for strategy, states in zip(strategies, np.transpose(process.states), strict=True)
        ]
        cooperative = rates_by_cell(game).get("cooperation", np.zeros((cells, 0)))
        self._when_played = np.hstack([table.floats.reshape(cells, -1), 0 * cooperative])  # By cell and figure.
        self._when_chosen = np.hstack([np.zeros((cells, game.seats)), cooperative])
        self._noted: dict[int, list[Array]] = {}  # By presentation, like the mixes: how often each move has been made.
        self._fitted: dict[int, list[Array]] = {}  # The same, as of the last fit.
        self._values: dict[int, Array] = {}  # By presentation, rounds left, state and figure.

    def fit(self) -> None:
        self._fitted = {presentation: [*map(np.copy, counts)] for presentation, counts in self._noted.items()}
        self._values.clear()

    def terms(self, deal: int, history: History) -> Terms:
        game, seats, presentation = self._game, self._game.seats, deal % self._game.presentations
        if presentation not in self._values:
            self._values[presentation] = self._valued(presentation)
        values = self._values[presentation]
        states, chosen, played, mixes = self._rounds(history)
        noted = self._noted.setdefault(presentation, [np.zeros_like(mix) for mix in self._mixes])
        for seat in self._unknown:
            np.add.at(noted[seat], states, mixes[seat])

        rounds, goes_on = np.arange(len(states)), 1.0 if game.continuation is None else game.continuation
        left = np.minimum(game.longest - 1 - rounds, len(values) - 1)
        later = values[left[:, None], self._successors[states]]  # By round, the cell played, and figure.
        if_played = self._when_played + goes_on * later
        chances = _joint(mixes)
        expected = chances @ self._when_chosen + np.einsum("rc,rcf->rf", chances @ self._noise, if_played)
        luck = self._when_chosen[chosen] + if_played[rounds, played] - expected
        total = luck[:, :seats].sum(axis=0)
        if game.continuation is not None and len(states):
            went_on = np.ones(len(states))
            went_on[-1] = history["chance"][-1] if len(states) < game.longest else goes_on
            total += (went_on - goes_on) @ later[rounds, played, :seats]
        # A rate is over the match's rounds. The weights may guess at their number, but not know it.
        lengths = np.full(len(rounds), game.longest) if game.continuation is None else rounds + mean_length(game)
        by_round = (1 / lengths) @ luck
        terms = {"payoff": total, "payoff_per_round": by_round[:seats], "cooperation": by_round[seats:]}
        return {measure: by_seat[:, None] for measure, by_seat in terms.items() if len(by_seat)}

    def _rounds(self, history: History) -> tuple[Array, Array, Array, list[Array]]:
        """By round: the state, the cells chosen and played, and each seat's probabilities as far as they are known."""
        game, table = self._game, self._game.table
        moves = [pair for pair in moves_as_played(history, game) if isinstance(pair[0]["action"], int)]
        actions = np.array([move["action"] for move, _ in moves], int).reshape(-1, game.seats)
        carried_out = np.array([table.actions[move["seat"]].index(label) for move, label in moves], int)
        chosen = np.ravel_multi_index(tuple(actions.T), table.shape)
        played = np.ravel_multi_index(tuple(carried_out.reshape(-1, game.seats).T), table.shape)
        states = [0]
        for cell in np.ravel(played).tolist():
            states.append(self._successors[states[-1], cell])
        reached = np.array(states[:-1], int)
        mixes = [mix[reached] for mix in self._mixes]
        for seat in self._unknown:
            mixes[seat] = np.eye(table.shape[seat])[actions[:, seat]]
            for number, (move, _) in enumerate(moves[seat :: game.seats]):
                if (shares := recorded_shares(move, [*table.actions[seat]])) is not None:
                    mixes[seat][number] = shares
        return reached, np.asarray(chosen), np.asarray(played), mixes

    def _valued(self, presentation: int) -> Array:
        game, states = self._game, len(self._successors)
        guesses = [
            self._guess(seat, presentation) if seat in self._unknown else mix for seat, mix in enumerate(self._mixes)
        ]
        chosen = _joint(guesses)
        played = chosen @ self._noise
        rewards = chosen @ self._when_chosen + played @ self._when_played
        transitions = np.zeros((states, states))
        np.add.at(transitions, (np.arange(states)[:, None], self._successors), played)
        if game.continuation is not None:
            return np.linalg.solve(np.eye(states) - game.continuation * transitions, rewards)[None]
        values = [np.zeros_like(rewards)]
        for _ in range(min(game.longest - 1, _HORIZON)):
            values.append(rewards + transitions @ values[-1])
        return np.array(values)

    def _guess(self, seat: int, presentation: int) -> Array:
        """A seat's mix in each state, from its moves under one presentation; and where those are few, under all."""
        uniform = self._mixes[seat]
        own = self._fitted[presentation][seat] if presentation in self._fitted else 0 * uniform
        everywhere = sum((counts[seat] for counts in self._fitted.values()), 0 * uniform)
        usual = _shares(everywhere.sum(axis=0, keepdims=True), uniform)
        prior = _shares(everywhere, usual) * _shares(own.sum(axis=0, keepdims=True), usual) / usual
        return _shares(own, prior / prior.sum(axis=1, keepdims=True))


def _remembering(moves: int, cells: int) -> Automaton:
    """Random play, with a state for the start and for each cell that was played last."""
    return Automaton([[1 / moves] * moves] * (1 + cells), [range(1, 1 + cells)] * (1 + cells))


def _joint(mixes: Sequence[Array]) -> Array:
    """For each row of the seats' mixes, the probability of each cell."""

    def crossed(first: Array, second: Array) -> Array:
        return (first[:, :, None] * second[:, None, :]).reshape(len(first), first.shape[1] * second.shape[1])

    return functools.reduce(crossed, mixes)


def _shares(counts: Array, prior: Array) -> Array:
    return shrunk(counts, counts.sum(axis=1, keepdims=True), prior)
