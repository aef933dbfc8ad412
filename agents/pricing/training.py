"""Train the Q-learners of a market against its other firms, before their match."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from arena.agents.llm.player import ModelPlayer
from arena.agents.player import Player
from arena.agents.pricing.q_learning import QLearning, Strategy, in_view, nearest
from arena.agents.scripted.baselines import Random
from arena.common.arrays import Array
from arena.common.errors import IllegalMoveError, InputError
from arena.games.luck import Deal, Luck
from arena.games.pricing.market import Market
from arena.solvers.mechanisms.markets import MARGIN

_DRAWS = 30  # Moves kept for each state of a rule that draws luck.
_MAX_TABULATED = 20_000  # States.


class Trial(NamedTuple):
    """The outcome of the training for one deal."""

    strategies: list[Strategy | None]  # By seat.
    periods: int
    converged: bool
    cycle: list[list[float]] | None  # The actions that repeat, where the match's firms are all fixed tables.


class Trainer:
    """Trains the Q-learners among a market's players, anew for each deal.

    A model is too slow to learn from, so a learner stands in for it. Any other firm is first turned into a table: its
    move after each state, on the learners' grid.
    """

    def __init__(self, market: Market, players: Sequence[Player]) -> None:
        self._market, self._players = market, players
        self._learners = {seat: player for seat, player in enumerate(players) if isinstance(player, QLearning)}
        self._untrained = {seat: learner for seat, learner in self._learners.items() if not learner.saved}
        self._lead = next(iter((self._untrained or self._learners).values())).learning  # The settings that all share.
        # By seat, the settings of each firm that learns.
        self._learning = {seat: self._lead for seat, player in enumerate(players) if isinstance(player, ModelPlayer)}
        self._learning |= {seat: learner.learning for seat, learner in self._untrained.items()}
        if len({(learning.points, learning.margin) for learning in self._learning.values()}) > 1:
            raise InputError("the learners' grids differ; give them the same learning.points and learning.margin")

    @functools.cached_property
    def points(self) -> tuple[float, ...]:
        """The grid of actions."""
        market, margin = self._market, self._lead.margin
        points = market.points(self._lead.points)
        if margin is not None and not market.grid:
            points = points.mean() + (points - points.mean()) * (1 + 2 * margin) / (1 + 2 * MARGIN)
        return tuple(points.clip(0, market.most).tolist())

    @functools.cached_property
    def _shapes(self) -> list[Strategy]:
        """By seat, a blank strategy with that firm's states."""
        shapes = []
        for seat in range(self._market.firms):
            firms = in_view(self._market, seat)
            memory = self._learning[seat].memory if seat in self._learning else max(1, self._lead.memory)
            shapes.append(Strategy(self.points, firms, memory, 0, bytes(len(self.points) ** (len(firms) * memory))))
        return shapes

    @functools.cached_property
    def _tables(self) -> tuple[Array, Array, Array, Array]:
        """The `profits`, `sights` and `sizes` that `learn` takes, and each firm's first value of each action."""
        market, size, firms = self._market, len(self.points), self._market.firms
        digits = np.indices((size,) * firms, np.uint8).reshape(firms, -1).T
        actions = np.array(self.points)[digits][..., None]
        profits = np.array([market.profits(actions, shock) for shock in market.shocks])
        sights = np.zeros((len(digits), firms), np.uint32)
        sizes = np.ones((firms, 2), np.uint64)
        first_values = np.empty((firms, size))
        for seat, shape in enumerate(self._shapes):
            if shape.memory:
                sights[:, seat] = np.ravel_multi_index(tuple(digits.T[list(shape.firms)]), (size,) * len(shape.firms))
                sizes[seat] = size ** len(shape.firms), size ** (len(shape.firms) * (shape.memory - 1))
            # What each action earns for ever against rivals who play at random.
            first_values[seat] = np.bincount(digits[:, seat], profits.mean(axis=0)[:, seat]) * size / len(digits)
            if seat in self._learning:
                first_values[seat] /= 1 - self._learning[seat].delta
        return profits, sights, sizes, first_values

    @functools.cached_property
    def _scripts(self) -> dict[int, Array]:
        """For the seat of each scripted firm, its grid point by state and draw."""
        seats = range(self._market.firms)
        return {seat: self._tabulated(seat) for seat in seats if seat not in {*self._learning, *self._learners}}

    def _tabulated(self, seat: int) -> Array:
        market, shape, player = self._market, self._shapes[seat], self._players[seat]
        if type(player) is Random:
            return np.tile(np.arange(len(self.points)), (len(shape.greedy), 1))
        if len(shape.greedy) > _MAX_TABULATED:
            raise InputError(
                f"to train against a rule, a market may have {_MAX_TABULATED:,} states, not {len(shape.greedy):,}; "
                "lower learning.points or learning.memory"
            )
        quiet = market.model_validate(
            market.parameters() | {"talk": "none", "shock": 0, "entry": None, "rounds": shape.memory + 1}
        )
        table = np.zeros((len(shape.greedy), _DRAWS), np.uint8)
        for state, seen in enumerate(itertools.product(self.points, repeat=len(shape.firms) * shape.memory)):
            position = quiet.start()
            for period in np.reshape(seen, (shape.memory, -1)):
                actions = dict.fromkeys(range(market.firms), float(np.mean(self.points)))
                actions.update(zip(shape.firms, period, strict=True))
                position = quiet.after(position, {firm: quiet.move([action]) for firm, action in actions.items()})
            for draw in range(_DRAWS):
                luck, view = Luck(state, draw), quiet.view(position, seat)
                try:
                    move = player.seated(market, seat).checked(view, luck)
                except IllegalMoveError as error:
                    raise InputError(f"the firm in seat {seat} made an illegal move: {error}; fix its rule") from None
                table[state, draw:] = nearest(self.points, market.action(move)[0])
                if not luck.used:
                    break
        return table

    def check_trials(self, matches: int) -> None:
        """Raise InputError if saved learners that meet only each other would repeat trials, as if they were new."""
        saved = [len(player.saved) if isinstance(player, QLearning) else 0 for player in self._players]
        if all(saved) and matches > max(saved):
            raise InputError(f"only {max(saved):,} trials are saved, so more matches would repeat them; lower matches")

    def _saved(self, seat: int, trial: int) -> Strategy | None:
        player = self._players[seat]
        return player.saved[trial % len(player.saved)][seat] if isinstance(player, QLearning) and player.saved else None

    def train(self, seed: int, deal: int) -> Trial:
        seats = range(self._market.firms)
        strategies = [self._saved(seat, deal) for seat in seats]
        if not self._untrained:
            return Trial(strategies, 0, True, _cycle(strategies))
        from arena.solvers.learning.q_learning import learn

        luck = Deal(seed, deal)
        profits, sights, sizes, first_values = self._tables
        most_states = max(len(shape.greedy) for shape in self._shapes)
        rules = self._rules(strategies, most_states)
        values = np.repeat(first_values[:, None], most_states, axis=1)
        greedy = np.empty(values.shape[:2], np.uint8)
        states = np.array(self._first_states(luck.chance("learning", 0)), np.uint64)
        keys = tuple(np.uint64(luck.key("learning", seat)) for seat in seats)
        shock_key = np.uint64(luck.key("learning shocks")) if self._market.shock else None
        by_seat = map(self._learning.get, seats)
        rates = tuple((firm.alpha, firm.beta, firm.delta) if firm else (0.0, 0.0, 0.0) for firm in by_seat)
        tables = profits, sights, sizes if sizes[:, 1].max() > 1 else None, rules
        limits = self._lead.patience, self._lead.max_periods
        periods, converged = learn(keys, shock_key, rates, *tables, values, greedy, states, *limits)
        for seat in self._untrained:
            table = greedy[seat, : len(self._shapes[seat].greedy)].tobytes()
            strategies[seat] = replace(self._shapes[seat], state=int(states[seat]), greedy=table)
        return Trial(strategies, periods, converged, _cycle(strategies))

    def _rules(self, saved: Sequence[Strategy | None], states: int) -> Array | None:
        """The grid points of the firms that don't learn, by seat, state and draw. None if all learn."""
        scripts = dict(self._scripts)
        for seat, strategy in enumerate(saved):
            if strategy:
                if (strategy.points, strategy.memory) != (self.points, self._shapes[seat].memory):
                    raise InputError("to train against a saved learner, use its grid and its learning.memory")
                scripts[seat] = np.frombuffer(strategy.greedy, np.uint8)[:, None]
        if not scripts:
            return None
        rules = np.zeros((len(saved), states, np.lcm(_DRAWS, len(self.points))), np.uint8)
        for seat, table in scripts.items():
            rules[seat, : len(table)] = np.repeat(table, rules.shape[2] // table.shape[1], axis=1)
        return rules

    def _first_states(self, luck: Luck) -> list[int]:
        """Each firm's state after enough random periods to fill every memory."""
        states = [0] * len(self._shapes)
        for _ in range(max(shape.memory for shape in self._shapes)):
            digits = [luck.choice(range(len(self.points))) for _ in self._shapes]
            states = [shape.following(state, digits) for shape, state in zip(self._shapes, states, strict=True)]
        return states


def _cycle(strategies: Sequence[Strategy | None]) -> list[list[float]] | None:
    """The actions that end up repeating, if every firm has a strategy and all are on one grid."""
    firms = [strategy for strategy in strategies if strategy]
    if len(firms) < len(strategies) or len({firm.points for firm in firms}) > 1:
        return None
    states = tuple(firm.state for firm in firms)
    path: dict[tuple[int, ...], list[float]] = {}
    while states not in path:
        digits = [firm.greedy[state] for firm, state in zip(firms, states, strict=True)]
        path[states] = [firms[0].points[digit] for digit in digits]
        states = tuple(firm.following(state, digits) for firm, state in zip(firms, states, strict=True))
    return [*path.values()][[*path].index(states) :]
