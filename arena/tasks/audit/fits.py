"""Fit a player from its matches, and find a good response to the fit. A poor fit only makes for a weaker response."""

import contextlib
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from arena.agents.scripted.exploit import HORIZON, kind_key, recent_key, situation_key
from arena.common.errors import IllegalMoveError
from arena.games.luck import Luck
from arena.games.matrix.repeated import RepeatedGame
from arena.games.moves import Speech
from arena.games.rules import Chance, Game, View

_PRIOR = 0.3  # In observations: how much a context leans on the next shorter one.
_SIMULATED_MOVES = 200_000  # Shared among the seats.

Observed = Iterable[tuple[View, Any]]  # The player's views, each with the move that it made.


def against_memory(game: RepeatedGame, observed: Observed) -> tuple[int, dict[str, Any]]:
    """Fit each seat's moves to the last few rounds, and respond by dynamic programming. Returns that memory too."""
    table = game.table
    cells = list(np.ndindex(table.shape))
    memory = 2 if len(cells) <= 9 else 1 if len(cells) <= 100 else 0
    counts: dict[tuple[int, Any], Counter[int]] = defaultdict(Counter)

    def contexts(played: Sequence[Any]) -> list[Any]:
        """From the least telling to the most. None stands for the start."""
        padded = (None,) * memory + tuple(played[max(0, len(played) - memory) :])
        return [padded[len(padded) - length :] for length in range(memory + 1)]

    for view, move in observed:
        for context in contexts(view.facts.played) if not isinstance(view.asked, Speech) else ():
            counts[view.seat, context][move] += 1

    def fitted(seat: int, played: Sequence[Any]) -> Any:
        mix = np.full(table.shape[seat], 1 / table.shape[seat])
        for context in contexts(played):
            mix = _PRIOR * mix + [counts[seat, context][move] for move in range(len(mix))]
            mix /= mix.sum()
        return mix

    slips = [sum(share * np.roll(np.eye(len(own)), by, axis=1) for by, share in own) for own in game.trembles]
    states = [each for length in range(memory + 1) for each in itertools.product(cells, repeat=length)]
    index = {state: at for at, state in enumerate(states)}
    following = np.array(
        [
            [
                index[(*state, cell)[len(state) + 1 - memory :] if len(state) == memory else (*state, cell)]
                for cell in cells
            ]
            for state in states
        ]
    )
    moves: dict[str, Any] = {}
    for seat in range(game.seats):
        others = np.ones((len(states), len(cells)))  # The chance that the others carry out their part of each cell.
        for other in set(range(game.seats)) - {seat}:
            others *= np.array([fitted(other, state) @ slips[other] for state in states])[
                :, [cell[other] for cell in cells]
            ]
        ours, worth = np.asarray(slips[seat])[:, [cell[seat] for cell in cells]], np.zeros(len(states))
        for left in range(1, HORIZON + 1):
            options = (
                others * (table.floats[..., seat].ravel() + (game.continuation or 1) * worth[following])
            ) @ ours.T
            worth = options.max(axis=1)
            if left == HORIZON or (not game.continuation and left <= game.longest):
                best = (table.actions[seat][move] for move in options.argmax(axis=1))
                moves |= {recent_key(seat, left, state): move for state, move in zip(states, best, strict=True)}
    return memory, moves


def against_table(game: Game[Any, Any], observed: Observed) -> dict[str, Any]:
    """Fit a table of the moves seen, and learn a response in simulated matches (Monte Carlo control)."""
    seen: dict[str, list[Any]] = defaultdict(list)
    for view, move in observed:
        for key in _keys(view):
            seen[key].append(move)
    moves: dict[str, Any] = {}
    for seat in range(game.seats):
        learner, luck = _Learner(), Luck(seat)
        while learner.steps < _SIMULATED_MOVES / game.seats:
            state = game.start()
            while turn := game.turn(state):
                if isinstance(turn, Chance):
                    made = turn.draw(luck)
                else:
                    views = {each: game.view(state, each) for each in turn}
                    made = {
                        each: learner.choose(view, luck) if each == seat else _imitated(view, seen, luck)
                        for each, view in views.items()
                    }
                state, learner.steps = (
                    game.after(state, made),
                    learner.steps + (1 if isinstance(turn, Chance) else len(turn)),
                )
            learner.learn(game.payoffs(state)[seat])
        moves |= learner.table()
    return moves


def _keys(view: View) -> tuple[str, str]:
    """The situation itself, and then all with the same moves to choose from."""
    return situation_key(view.game, view.seat, view.facts), kind_key(view)


def _imitated(view: View, seen: dict[str, list[Any]], luck: Luck) -> Any:
    assert view.asked is not None
    for key in _keys(view):
        with contextlib.suppress(IllegalMoveError):
            if key in seen:
                return view.asked.check(luck.choice(seen[key]))
    return view.asked.random(luck)


class _Learner:
    _ENOUGH = 10  # Tries of each move, before a situation's own means are trusted over those of its kind.

    def __init__(self) -> None:
        self.steps = 0
        self._tallies: dict[str, tuple[list[Any], Any]] = {}  # The moves' names, and their tries and totals.
        self._made: list[tuple[Any, int]] = []

    def choose(self, view: View, luck: Luck) -> Any:
        assert view.asked is not None
        options, tallies = sorted(view.asked.options or view.asked.candidates()), []
        for key in _keys(view):
            if key not in self._tallies:
                self._tallies[key] = [*map(view.asked.name, options)], np.zeros((2, len(options)))
            if len(self._tallies[key][0]) == len(options):
                tallies.append(self._tallies[key][1])
        best = next((best for tally in tallies if (best := self._best(tally)) is not None), None)
        chosen = luck.choice(range(len(options))) if best is None or luck.random() < 0.2 else best
        self._made += [(tally, chosen) for tally in tallies]
        return options[chosen]

    def learn(self, payoff: float) -> None:
        for tally, chosen in self._made:
            tally[:, chosen] += 1, payoff
        self._made.clear()

    def table(self) -> dict[str, Any]:
        return {
            key: names[best] for key, (names, own) in self._tallies.items() if (best := self._best(own)) is not None
        }

    def _best(self, tally: Any) -> int | None:
        return int((tally[1] / tally[0]).argmax()) if tally[0].min() >= self._ENOUGH else None
