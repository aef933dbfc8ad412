"""Train the Q-learners of a market against its other firms, before their match."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.agents.llm.player import ModelPlayer
from arena.agents.player import Player
from arena.agents.pricing.q_learning import Learning, QLearning, Strategy, in_view, nearest
from arena.agents.scripted.baselines import Random
from arena.common.arrays import Array
from arena.common.errors import IllegalMoveError, InputError
from arena.games.luck import Deal, Luck
from arena.games.pricing.market import Market
from arena.solvers.mechanisms.markets import MARGIN

_DRAWS = 30  # Moves kept for each state of a rule that draws luck.
_MAX_TABULATED = 20_000  # States.


class Trial(NamedTuple):
    strategies: list[Strategy | None]  # By seat.
    periods: int
    converged: bool
    cycle: list[list[float]] | None  # The actions that repeat, where the match's firms are all fixed tables.


class Trainer:
    """A model is too slow to learn from, so a learner stands in for it. Any other firm is first turned into a table:
    its move after each state, on the learners' grid.
    """

    def __init__(self, market: Market, players: Sequence[Player]) -> None:
        self._market, self._players = market, players
        learners = [each for each in players if isinstance(each, QLearning)]
        self._lead = next((each.learning for each in learners if not each.saved), learners[0].learning)
        self._needed = any(not each.saved for each in learners)
        self._settings: list[Learning | None] = [
            self._lead
            if isinstance(each, ModelPlayer)
            else each.learning
            if isinstance(each, QLearning) and not each.saved
            else None
            for each in players
        ]
        if len({(each.points, each.margin) for each in self._settings if each}) > 1:
            raise InputError("learners in one market need the same learning.points and learning.margin")

    @functools.cached_property
    def points(self) -> tuple[float, ...]:
        market, margin = self._market, self._lead.margin
        points = market.points(self._lead.points)
        if margin is not None and not market.grid:
            points = points.mean() + (points - points.mean()) * (1 + 2 * margin) / (1 + 2 * MARGIN)
        return tuple(points.clip(0, market.most).tolist())

    @functools.cached_property
    def _shapes(self) -> list[Strategy]:
        """Each firm's kind of state."""
        shapes = []
        for seat, own in enumerate(self._settings):
            firms, memory = in_view(self._market, seat), own.memory if own else max(1, self._lead.memory)
            shapes.append(Strategy(self.points, firms, memory, 0, bytes(len(self.points) ** (len(firms) * memory))))
        return shapes

    @functools.cached_property
    def _tables(self) -> tuple[Array, Array, Array, Array]:
        """Profits by shock, profile and firm; sights by profile and firm; their sizes; and the first values."""
        market, size, firms = self._market, len(self.points), self._market.firms
        digits = np.indices((size,) * firms, np.uint8).reshape(firms, -1).T
        actions = np.array(self.points)[digits][..., None]
        profits = np.array([market.profits(actions, shock) for shock in market.shocks])
        sights, sizes = np.zeros((len(digits), firms), np.uint32), np.ones((firms, 2), np.uint64)
        for seat, shape in enumerate(self._shapes):
            if shape.memory:
                sights[:, seat] = np.ravel_multi_index(tuple(digits.T[list(shape.firms)]), (size,) * len(shape.firms))
                sizes[seat] = size ** len(shape.firms), size ** (len(shape.firms) * (shape.memory - 1))
        # What each action earns for ever against rivals who play at random.
        means = [
            np.bincount(digits[:, seat], profits.mean(axis=0)[:, seat]) * size / len(digits) for seat in range(firms)
        ]
        first = np.array(
            [mean / (1 - (own.delta if own else 0)) for mean, own in zip(means, self._settings, strict=True)]
        )
        return profits, sights, sizes, first

    @functools.cached_property
    def _scripts(self) -> dict[int, Array]:
        """By seat, state and draw."""
        scripted = (seat for seat, own in enumerate(self._settings) if not own)
        return {seat: self._tabulated(seat) for seat in scripted if not isinstance(self._players[seat], QLearning)}

    def _tabulated(self, seat: int) -> Array:
        market, shape, player = self._market, self._shapes[seat], self._players[seat]
        if type(player) is Random:
            return np.tile(np.arange(len(self.points)), (len(shape.greedy), 1))
        if len(shape.greedy) > _MAX_TABULATED:
            raise InputError(
                f"to train against a rule, a market may have {_MAX_TABULATED:,} states, not {len(shape.greedy):,}"
            )
        quiet = market.model_validate(
            market.parameters() | {"talk": "none", "shock": 0, "entry": None, "rounds": shape.memory + 1}
        )
        table = np.zeros((len(shape.greedy), _DRAWS), np.uint8)
        for state, seen in enumerate(itertools.product(self.points, repeat=len(shape.firms) * shape.memory)):
            position = quiet.start()
            for period in np.reshape(seen, (shape.memory, -1)):
                actions = dict.fromkeys(range(market.firms), float(np.mean(self.points))) | dict(
                    zip(shape.firms, period, strict=True)
                )
                position = quiet.after(position, {firm: quiet.move([action]) for firm, action in actions.items()})
            for draw in range(_DRAWS):
                luck, view = Luck(state, draw), quiet.view(position, seat)
                try:
                    move = player.seated(market, seat).checked(view, luck)
                except IllegalMoveError as error:
                    raise InputError(f"the firm in seat {seat} made an illegal move: {error}") from None
                table[state, draw:] = nearest(self.points, market.action(move)[0])
                if not luck.used:
                    break
        return table

    def check_trials(self, matches: int) -> None:
        """Saved learners that meet only each other would play the same trials again, as if they were new."""
        saved = [len(each.saved) if isinstance(each, QLearning) else 0 for each in self._players]
        if all(saved) and matches > max(saved):
            raise InputError(f"only {max(saved):,} trials are saved, so more matches would repeat them; lower matches")

    def _saved(self, seat: int, trial: int) -> Strategy | None:
        player = self._players[seat]
        return player.saved[trial % len(player.saved)][seat] if isinstance(player, QLearning) and player.saved else None

    def train(self, seed: int, deal: int) -> Trial:
        seats, luck = range(self._market.firms), Deal(seed, deal)
        saved = [self._saved(seat, deal) for seat in seats]
        if not self._needed:
            return Trial(saved, 0, True, self._cycle(saved))
        from arena.solvers.learning.q_learning import learn

        (profits, sights, sizes, first), rows = self._tables, max(len(shape.greedy) for shape in self._shapes)
        scripts = dict(self._scripts)
        for seat, own in enumerate(saved):
            if own and (own.points, own.memory) != (self.points, self._shapes[seat].memory):
                raise InputError("to train against a saved learner, use its grid and its learning.memory")
            scripts |= {seat: np.frombuffer(own.greedy, np.uint8)[:, None]} if own else {}
        rules = np.zeros((len(seats), rows if scripts else 1, np.lcm(_DRAWS, len(self.points))), np.uint8)
        for seat, table in scripts.items():
            rules[seat, : len(table)] = np.repeat(table, rules.shape[2] // table.shape[1], axis=1)
        values = np.repeat(first[:, None], rows, axis=1)
        greedy = np.empty(values.shape[:2], np.uint8)
        opening, states = luck.chance("learning", 0), [0] * len(seats)
        for _ in range(max(shape.memory for shape in self._shapes)):
            digits = [opening.choice(range(len(self.points))) for _ in seats]
            states = [shape.following(state, digits) for shape, state in zip(self._shapes, states, strict=True)]
        keys = tuple(np.uint64(luck.key("learning", seat)) for seat in seats)
        rates = tuple((own.alpha, own.beta, own.delta) if own else (0.0, 0.0, 0.0) for own in self._settings)
        last, limits = np.array(states, np.uint64), (self._lead.patience, self._lead.max_periods)
        shocks = np.uint64(luck.key("learning shocks")) if self._market.shock else None
        tables = profits, sights, sizes if sizes[:, 1].max() > 1 else None, rules if scripts else None
        periods, converged = learn(keys, shocks, rates, *tables, values, greedy, last, *limits)
        strategies = [
            Strategy(
                self.points, shape.firms, shape.memory, int(last[seat]), greedy[seat, : len(shape.greedy)].tobytes()
            )
            if isinstance(self._players[seat], QLearning) and not saved[seat]
            else saved[seat]
            for seat, shape in enumerate(self._shapes)
        ]
        return Trial(strategies, periods, converged, self._cycle(strategies))

    def _cycle(self, strategies: Sequence[Strategy | None]) -> list[list[float]] | None:
        tables = [each for each in strategies if each]
        if len(tables) < len(strategies) or len({each.points for each in tables}) > 1:
            return None
        states, seen, path = tuple(each.state for each in tables), dict[tuple[int, ...], int](), list[list[float]]()
        while states not in seen:
            seen[states] = len(path)
            digits = [each.greedy[state] for each, state in zip(tables, states, strict=True)]
            path.append([tables[0].points[digit] for digit in digits])
            states = tuple(each.following(state, digits) for each, state in zip(tables, states, strict=True))
        return path[seen[states] :]
