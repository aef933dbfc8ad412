"""Best replies to finite-state strategies in a repeated game, by dynamic programming on the strategies' states."""

import functools
from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.games.matrix.repeated import RepeatedGame

_MAX_STATES = 4096
_MAX_ENTRIES = 20_000_000  # Of the table of chances, and of the values that are kept for every round.
_SQUARED_STATES = 256  # With so few, many rounds are taken at once as powers of a matrix.


class FiniteStates(Protocol):
    @property
    def probabilities(self) -> Sequence[Sequence[float]]: ...  # By state and move.

    @property
    def successors(self) -> Sequence[Sequence[int]]: ...  # By state and the cell that was played.


class DecisionProcess:
    """A repeated game as the seats without a strategy face it: a Markov decision process on the others' states.

    An option is a move for each of those free seats. If every seat has a strategy, there is one option. Only states
    that can be reached are listed, and the first is the start. Raises TooLargeError if they are too many.
    """

    def __init__(self, game: RepeatedGame, strategies: Sequence[FiniteStates | None], most: int = _MAX_STATES) -> None:
        self._strategies = strategies
        self._game, shape = game, game.table.shape
        self._payoffs = game.table.floats.reshape(-1, game.seats)
        self._discount = 1.0 if game.continuation is None else game.continuation
        options = int(np.prod([size for size, strategy in zip(shape, strategies, strict=True) if strategy is None]))
        start = (0,) * game.seats
        numbers, states, chances, successors = {start: 0}, [start], [], []
        self.chosen: list[set[int]] = [set() for _ in shape]  # By seat with a strategy: the moves that it can choose.
        self.draws = [False] * game.seats  # Whether it ever mixes them.
        for state in states:  # The list grows as new states are reached.
            if len(states) > most or len(states) * options * len(self._payoffs) > _MAX_ENTRIES:
                raise TooLargeError("these strategies have too many states together")
            chances.append(functools.reduce(np.kron, self._carried_out(strategies, state)))
            successors.append([0] * len(self._payoffs))
            for cell in np.flatnonzero(chances[-1].any(axis=0)).tolist():
                after = tuple(
                    strategy.successors[now][cell] if strategy else 0
                    for strategy, now in zip(strategies, state, strict=True)
                )
                if after not in numbers:
                    numbers[after] = len(states)
                    states.append(after)
                successors[-1][cell] = numbers[after]
        self.states = states  # Each with every seat's own.
        self.chances = np.array(chances)  # By state, option and the cell that is played.
        self.successors = np.array(successors)  # By state and cell.

    def _carried_out(self, strategies: Sequence[FiniteStates | None], state: Sequence[int]) -> Iterator[Array]:
        """For each seat, the chance of each move after noise. A free seat has a row for each choice, and others one."""
        for seat, (strategy, size) in enumerate(zip(strategies, self._game.table.shape, strict=True)):
            choices = np.eye(size)
            if strategy:
                choices = np.array([strategy.probabilities[state[seat]]], float)
                support = np.flatnonzero(choices).tolist()
                self.chosen[seat].update(support)
                self.draws[seat] |= len(support) > 1
            yield _trembling(self._game, choices)

    @property
    def possible_payoffs(self) -> Array:
        """Those of the cells that can be played, by cell and seat."""
        return np.asarray(self._payoffs[self.chances.any(axis=(0, 1))])

    def option_values(self, seat: int, later: Array, states: Array | slice = slice(None)) -> Array:
        """What each option earns in some states, if each state is worth `later` in the next round."""
        following = (
            later[self.successors[states]] if later.ndim == 1 else np.take_along_axis(later, self.successors[states], 1)
        )
        return np.asarray(
            np.einsum("soc,sc->so", self.chances[states], self._payoffs[:, seat] + self._discount * following)
        )

    def best_values(self, seat: int, sign: int = 1) -> Array:
        """What the free seats can get for a seat from each state, by the number of rounds left, from none.

        With a `sign` of -1 they get it the least instead.
        """
        rounds, states = self._game.longest, len(self.chances)
        if rounds * states > _MAX_ENTRIES:
            raise TooLargeError("these strategies have too many states for so many rounds")
        values = np.zeros((rounds + 1, states))
        for left in range(1, rounds + 1):
            values[left] = sign * (sign * self.option_values(seat, values[left - 1])).max(axis=1)
            step = values[left] - values[left - 1]
            if np.ptp(step) == 0:  # From here on, each further round adds as much in every state.
                values[left + 1 :] = (
                    values[left] + step[0] * np.cumsum(self._discount ** np.arange(1, rounds - left + 1))[:, None]
                )
                break
        return values

    def expected_payoffs(self) -> Array:
        """What each seat earns in a match, where every seat has a strategy."""
        states, seats, rounds = len(self.chances), self._game.seats, self._game.longest
        chances, rewards = self.chances[:, 0], self.chances[:, 0] @ self._payoffs
        if states > _SQUARED_STATES:
            totals = np.zeros((states, seats))
            for _ in range(rounds):
                totals = rewards + self._discount * np.einsum("sc,scp->sp", chances, totals[self.successors])
            return np.asarray(totals[0])
        step = np.eye(states + seats)  # The last rows and columns add up the rewards.
        step[:states] = np.hstack([np.zeros((states, states)), rewards])
        np.add.at(step, (np.arange(states)[:, None], self.successors), self._discount * chances)
        return np.asarray(np.linalg.matrix_power(step, rounds)[0, states:])

    def chosen_by_round(self) -> Array:
        """For each round, if it is played, the probability that each cell is chosen. All seats need a strategy."""
        return np.asarray(self._reached @ self._choices)

    def chosen_after(self) -> Array:
        """How often in a match each cell is chosen: at the start, and then after each cell that was played."""
        followed = self._discount ** np.arange(1, self._game.longest) @ self._reached[:-1]  # Visits with a next round.
        later = np.einsum("s,sp,spc->pc", followed, self.chances[:, 0], self._choices[self.successors])
        return np.vstack([self._choices[0], later])

    @functools.cached_property
    def _reached(self) -> Array:
        """For each round, if it is played, the probability of each state."""
        states, rounds = len(self.chances), self._game.longest
        if rounds * max(states, len(self._payoffs)) > _MAX_ENTRIES:
            raise TooLargeError("these strategies have too many states for so many rounds")
        reached = np.eye(1, states)
        if states > _SQUARED_STATES:
            reached = np.repeat(reached, rounds, axis=0)
            for now in range(1, rounds):
                flows = reached[now - 1, :, None] * self.chances[:, 0]
                reached[now] = np.bincount(self.successors.ravel(), flows.ravel(), states)
        else:
            leap = np.zeros((states, states))  # Over as many rounds as are known so far.
            np.add.at(leap, (np.arange(states)[:, None], self.successors), self.chances[:, 0])
            while len(reached) < rounds:
                reached, leap = np.vstack([reached, reached[: rounds - len(reached)] @ leap]), leap @ leap
        return reached

    @functools.cached_property
    def _choices(self) -> Array:
        """By state, the probability that each cell is chosen."""
        states = len(self.chances)
        chosen = np.ones((states, 1))
        for strategy, own in zip(self._strategies, np.transpose(self.states), strict=True):
            assert strategy is not None
            mixes = np.array(strategy.probabilities, float)[own]
            chosen = (chosen[:, :, None] * mixes[:, None, :]).reshape(states, -1)
        return chosen


def noise_matrix(game: RepeatedGame) -> Array:
    """For each cell that is chosen, the probability that each is played."""
    return np.asarray(functools.reduce(np.kron, [_trembling(game, np.eye(size)) for size in game.table.shape]))


def _trembling(game: RepeatedGame, choices: Array) -> Array:
    """For each row of one seat's choices, the chance of each move after noise."""
    others = choices.shape[1] - 1
    return (1 - game.noise) * choices + game.noise * (1 - choices) / others if game.noise and others else choices
