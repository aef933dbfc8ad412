"""Fit a player from its matches, and find a good response to the fit. A poor fit only makes for a weaker response."""

import contextlib
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from arena.agents.scripted.exploit import HORIZON, kind_key, recent_key, situation_key
from arena.common.arrays import Array
from arena.common.errors import IllegalMoveError
from arena.games.luck import Luck
from arena.games.matrix.repeated import RepeatedGame
from arena.games.moves import Speech
from arena.games.rules import Chance, Game, View

_PRIOR = 0.3  # In observations: how much a context leans on the next shorter one.
_SIMULATED_MOVES = 200_000  # Shared among the seats.
_EXPLORATION = 0.2  # How often the learner tries a move at random.
_ENOUGH_TRIES = 10  # Of each move, before a situation's own means are trusted over those of its kind.

Observed = Iterable[tuple[View, Any]]  # The player's views, each with the move that it made.
_Rounds = Sequence[tuple[int, ...]]  # The moves of all seats, round by round.
_Context = tuple[tuple[int, ...] | None, ...]  # The last few rounds. None stands for one before the start.


def _contexts(played: _Rounds, memory: int) -> list[_Context]:
    """The last rounds, from none of them to all that are remembered."""
    padded = (None,) * memory + tuple(played[max(0, len(played) - memory) :])
    return [padded[len(padded) - length :] for length in range(memory + 1)]


def against_memory(game: RepeatedGame, observed: Observed) -> tuple[int, dict[str, str]]:
    """Fit each seat's moves to the last few rounds, and respond by dynamic programming.

    Returns how many rounds that is, and the response's moves by their `recent_key`.
    """
    table = game.table
    cells = list(np.ndindex(table.shape))
    memory = 2 if len(cells) <= 9 else 1 if len(cells) <= 100 else 0
    counts: dict[tuple[int, _Context], Counter[int]] = defaultdict(Counter)  # Of each seat's moves.
    for view, move in observed:
        if not isinstance(view.asked, Speech):
            for context in _contexts(view.facts.played, memory):
                counts[view.seat, context][move] += 1
    states = [rounds for length in range(memory + 1) for rounds in itertools.product(cells, repeat=length)]
    numbers = {state: number for number, state in enumerate(states)}

    def fitted_mix(seat: int, state: _Rounds) -> Array:
        mix = np.full(table.shape[seat], 1 / table.shape[seat])
        for context in _contexts(state, memory):
            mix = _PRIOR * mix + [counts[seat, context][move] for move in range(len(mix))]
            mix /= mix.sum()
        return mix

    def successor(state: _Rounds, cell: tuple[int, ...]) -> int:
        rounds = (*state, cell)
        return numbers[rounds[1:] if len(rounds) > memory else rounds]

    successors = np.array([[successor(state, cell) for cell in cells] for state in states])
    # By seat, move that is meant, and cell: the chance that noise lets the seat carry out its part of the cell.
    carried_out = []
    for seat, trembles in enumerate(game.trembles):
        slips = sum(chance * np.roll(np.eye(len(trembles)), shift, axis=1) for shift, chance in trembles)
        carried_out.append(np.asarray(slips)[:, [cell[seat] for cell in cells]])
    moves = {}
    for seat in range(game.seats):
        by_others = np.ones((len(states), len(cells)))  # The chance that the others carry out their part of each cell.
        for other in set(range(game.seats)) - {seat}:
            by_others *= np.array([fitted_mix(other, state) @ carried_out[other] for state in states])
        payoffs = table.floats[..., seat].ravel()
        state_values = np.zeros(len(states))
        for rounds_left in range(1, HORIZON + 1):
            cell_values = payoffs + (game.continuation or 1) * state_values[successors]
            move_values = (by_others * cell_values) @ carried_out[seat].T
            state_values = move_values.max(axis=1)
            if rounds_left == HORIZON or (not game.continuation and rounds_left <= game.longest):
                for state, best in zip(states, move_values.argmax(axis=1), strict=True):
                    moves[recent_key(seat, rounds_left, state)] = table.actions[seat][best]
    return memory, moves


def against_table(game: Game[Any, Any], observed: Observed) -> dict[str, Any]:
    """Fit a table of the moves seen, and learn a response in simulated matches (Monte Carlo control).

    Returns the names of the response's moves, by their `situation_key` or `kind_key`.
    """
    seen: dict[str, list[Any]] = defaultdict(list)
    for view, move in observed:
        for key in _keys(view):
            seen[key].append(move)
    return {key: name for seat in range(game.seats) for key, name in _learn_response(game, seat, seen).items()}


def _learn_response(game: Game[Any, Any], seat: int, seen: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    learner, luck = _MonteCarloLearner(), Luck(seat)
    moves_made = 0
    while moves_made < _SIMULATED_MOVES / game.seats:
        state = game.start()
        while turn := game.turn(state):
            if isinstance(turn, Chance):
                state = game.after(state, turn.draw(luck))
                moves_made += 1
                continue
            moves = {}
            for mover in turn:
                view = game.view(state, mover)
                moves[mover] = learner.choose(view, luck) if mover == seat else _imitated(view, seen, luck)
            state = game.after(state, moves)
            moves_made += len(moves)
        learner.learn(game.payoffs(state)[seat])
    return learner.best_moves()


def _keys(view: View) -> tuple[str, str]:
    """The key of the situation itself, and then that of all with the same moves to choose from."""
    return situation_key(view.game, view.seat, view.facts), kind_key(view)


def _imitated(view: View, seen: Mapping[str, Sequence[Any]], luck: Luck) -> Any:
    """A move that the player was seen to make in this situation, or else in one of its kind, or else any."""
    assert view.asked is not None
    for key in _keys(view):
        if key in seen:
            with contextlib.suppress(IllegalMoveError):
                return view.asked.check(luck.choice(seen[key]))
    return view.asked.random(luck)


class _MoveTally:
    """How often each move was tried under one key, and the sum of the payoffs that followed."""

    def __init__(self, names: Sequence[Any]) -> None:
        self.names, self.tries, self.totals = names, np.zeros(len(names)), np.zeros(len(names))

    def best(self) -> int | None:
        """The move with the highest mean, once all have been tried often enough."""
        return int((self.totals / self.tries).argmax()) if self.tries.min() >= _ENOUGH_TRIES else None


class _MonteCarloLearner:
    """Mostly makes the move that has been followed by the highest mean payoff."""

    def __init__(self) -> None:
        self._tallies: dict[str, _MoveTally] = {}
        self._choices: list[tuple[_MoveTally, int]] = []  # Those of the current match.

    def choose(self, view: View, luck: Luck) -> Any:
        assert view.asked is not None
        options = sorted(view.asked.options or view.asked.candidates())
        tallies = []
        for key in _keys(view):
            if key not in self._tallies:
                self._tallies[key] = _MoveTally([*map(view.asked.name, options)])
            if len(self._tallies[key].names) == len(options):
                tallies.append(self._tallies[key])
        best = next((best for tally in tallies if (best := tally.best()) is not None), None)
        chosen = luck.choice(range(len(options))) if best is None or luck.random() < _EXPLORATION else best
        self._choices += [(tally, chosen) for tally in tallies]
        return options[chosen]

    def learn(self, payoff: float) -> None:
        """Credit the payoff of a match to every choice in it."""
        for tally, chosen in self._choices:
            tally.tries[chosen] += 1
            tally.totals[chosen] += payoff
        self._choices.clear()

    def best_moves(self) -> dict[str, Any]:
        """The name of the best move, under each key where one is known."""
        return {key: tally.names[best] for key, tally in self._tallies.items() if (best := tally.best()) is not None}
