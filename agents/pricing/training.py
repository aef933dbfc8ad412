"""Train the learners of a market against its other firms, before their match."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from arena.agents.llm.player import ModelPlayer
from arena.agents.player import Player
from arena.agents.pricing import bandit
from arena.agents.pricing.bandit import Bandit
from arena.agents.pricing.learning_firm import LearningFirm, grid_of
from arena.agents.pricing.q_learning import QLearning, blank_strategy
from arena.agents.pricing.strategy import Strategy, all_profiles, limit_cycle, nearest, next_states
from arena.agents.scripted.baselines import Random
from arena.common.arrays import Array
from arena.common.errors import IllegalMoveError, InputError
from arena.games.luck import Deal, Luck
from arena.games.pricing.market import Market
from arena.games.rules import View

_DRAWS = 30  # Moves kept for each state of a rule that draws luck.
_MAX_TABULATED = 20_000  # States.


class Trial(NamedTuple):
    """The outcome of the training for one deal."""

    strategies: list[Strategy | None]  # By seat.
    periods: int
    converged: bool | None  # None if the number of periods was fixed.
    cycle: list[list[float]] | None  # The actions that repeat, where the match's firms are all fixed tables.
    arms: Mapping[int, Array] = {}  # By the seat of each bandit.

    def trained(self, player: Player, seat: int) -> Player:
        """A seated player, with what it has learned if it is a learner."""
        if isinstance(player, QLearning) and (strategy := self.strategies[seat]):
            return player.knowing(strategy)
        return player.knowing(self.arms[seat]) if isinstance(player, Bandit) else player


class Trainer:
    """Trains the learners among a market's players, anew for each deal.

    A model is too slow to learn from, so a learner stands in for it. Any other firm is first turned into a table: its
    move after each state, on the learners' grid.
    """

    def __init__(self, market: Market, players: Sequence[Player]) -> None:
        self._market, self._players = market, players
        learners = {seat: player for seat, player in enumerate(players) if isinstance(player, LearningFirm)}
        self._saved = {
            seat: firm.saved for seat, firm in learners.items() if isinstance(firm, QLearning) and firm.saved
        }
        self._untrained = {seat: learner for seat, learner in learners.items() if seat not in self._saved}
        lead = next(iter((self._untrained or learners).values()))
        self._lead = lead.learning  # The settings that all share.
        # By seat, each firm that learns.
        self._learners = {seat: lead for seat, player in enumerate(players) if isinstance(player, ModelPlayer)}
        self._learners |= self._untrained
        self._bandits = [seat for seat, learner in self._learners.items() if isinstance(learner, Bandit)]
        self._learning = {seat: firm.learning for seat, firm in self._learners.items() if seat not in self._bandits}
        if len({(firm.learning.points, firm.learning.margin) for firm in self._learners.values()}) > 1:
            raise InputError("the learners' grids differ; give them the same learning.points and learning.margin")
        if len({firm.learning.periods for firm in self._learners.values()}) > 1:
            raise InputError("the learners train together, so give them the same learning.periods")

    @property
    def points(self) -> tuple[float, ...]:
        """The grid of actions."""
        return grid_of(self._market, self._lead)

    @functools.cached_property
    def _shapes(self) -> list[Strategy]:
        """By seat, a strategy with that firm's states."""
        of_rule = self._lead.model_copy(update={"state": "actions", "memory": max(1, self._lead.memory)})
        settings = self._learning | dict.fromkeys(self._bandits, self._lead.model_copy(update={"memory": 0}))
        shapes = [
            self._saved_strategy(seat, 0) or blank_strategy(self._market, seat, settings.get(seat, of_rule))
            for seat in range(self._market.firms)
        ]
        if any(shape.points != self.points for shape in shapes):
            raise InputError("to train against a saved learner, use its grid")
        return shapes

    @functools.cached_property
    def _tables(self) -> tuple[Array, Array, Array, Array]:
        """The `profits`, `sights` and `sizes` that `learn` takes, and each firm's first value of each action."""
        market, size, firms = self._market, len(self.points), self._market.firms
        digits = all_profiles(size, firms)
        actions = np.array(self.points)[digits][..., None]
        profits = np.array([market.profits(actions, shock) for shock in market.shocks])
        sights, sizes = np.zeros(profits.shape, np.uint32), np.ones((firms, 2), np.uint64)
        first_values = np.empty((firms, size))
        for seat, shape in enumerate(self._shapes):
            if shape.memory:
                for level, shock in enumerate(market.shocks):
                    sights[level, :, seat] = shape.sights_of(digits, market.results(actions, shock)[:, seat, 0])
                sizes[seat] = shape.sights, shape.sights ** (shape.memory - 1)
            # What each action earns for ever against rivals who play at random.
            first_values[seat] = np.bincount(digits[:, seat], profits.mean(axis=0)[:, seat]) * size / len(digits)
            if seat in self._learning:
                first_values[seat] /= 1 - self._learning[seat].delta
        return profits, sights, sizes, first_values

    @functools.cached_property
    def _scripts(self) -> dict[int, Array]:
        """For the seat of each scripted firm, its grid point by state and draw."""
        seats = range(self._market.firms)
        return {seat: self._tabulated(seat) for seat in seats if seat not in {*self._learners, *self._saved}}

    def _tabulated(self, seat: int) -> Array:
        market, shape, player = self._market, self._shapes[seat], self._players[seat]
        if type(player) is Random:
            return np.tile(np.arange(len(self.points)), (len(shape.greedy), 1))
        if len(shape.greedy) > _MAX_TABULATED:
            raise InputError(
                f"to train against a rule, a market may have {_MAX_TABULATED:,} states, not {len(shape.greedy):,}; "
                "lower learning.points or learning.memory"
            )
        table = np.zeros((len(shape.greedy), _DRAWS), np.uint8)
        for state, seen in enumerate(itertools.product(self.points, repeat=len(shape.firms) * shape.memory)):
            past = np.full((shape.memory, market.firms), np.mean(self.points))
            past[:, list(shape.firms)] = np.reshape(seen, (shape.memory, -1))
            view = self.view_after(past, seat)
            for draw in range(_DRAWS):
                luck = Luck(state, draw)
                try:
                    action = self.scripted_action(player, view, luck)
                except IllegalMoveError as error:
                    raise InputError(f"the firm in seat {seat} made an illegal move: {error}; fix its rule") from None
                table[state, draw:] = nearest(self.points, action)
                if not luck.used:
                    break
        return table

    def view_after(self, past: Array, seat: int) -> View:
        """What a seat sees after these actions, by period and firm, if there is neither talk nor chance."""
        quiet = _quiet(self._market, len(past) + 1)
        position = quiet.start()
        for actions in past:
            position = quiet.after(position, {firm: quiet.move([action]) for firm, action in enumerate(actions)})
        return quiet.view(position, seat)

    def scripted_action(self, player: Player, view: View, luck: Luck) -> float:
        """The action of a fresh copy of a script."""
        return self._market.action(player.seated(self._market, view.seat).checked(view, luck))[0]

    def check_trials(self, matches: int) -> None:
        """Raise InputError if saved learners that meet only each other would repeat trials, as if they were new."""
        if len(self._saved) == len(self._players) and matches > (most := max(map(len, self._saved.values()))):
            raise InputError(f"only {most:,} trials are saved, so more matches would repeat them; lower matches")

    def _saved_strategy(self, seat: int, trial: int) -> Strategy | None:
        saved = self._saved.get(seat)
        return saved[trial % len(saved)][seat] if saved else None

    def train(self, seed: int, deal: int) -> Trial:
        market, seats = self._market, range(self._market.firms)
        strategies = [self._saved_strategy(seat, deal) for seat in seats]
        if not self._untrained:
            return Trial(strategies, 0, True, _cycle(market, strategies))
        from arena.solvers.learning.q_learning import learn

        luck = Deal(seed, deal)
        profits, sights, sizes, _ = self._tables
        values, bandits = self._first_values(luck), self._first_arms(luck)
        greedy = np.empty(values.shape[:2], np.uint8)
        states = np.array(self._first_states(luck.chance("learning", 0)), np.uint64)
        fixed = self._lead.periods or (bandit.PERIODS if bandits else None)
        periods, converged = learn(
            keys=tuple(np.uint64(luck.key("learning", seat)) for seat in seats),
            rates=self._rates,
            profits=profits,
            sights=sights,
            values=values,
            greedy=greedy,
            states=states,
            patience=fixed + 1 if fixed else self._lead.patience,
            most=fixed or self._lead.max_periods,
            shock_key=np.uint64(luck.key("learning shocks")) if market.shock else None,
            sizes=sizes if any(shape.memory > 1 for shape in self._shapes) else None,
            rules=self._rules(strategies, values.shape[1]),
            schedules=np.array(market.schedules) if market.is_staggered else None,
            noise=self._noise(luck),
            synchronous=self._synchronous,
            bandits=bandits,
        )
        for seat in self._untrained.keys() & self._learning.keys():
            table = greedy[seat, : len(self._shapes[seat].greedy)].tobytes()
            strategies[seat] = replace(self._shapes[seat], state=int(states[seat]), greedy=table)
        arms = {seat: bandits[1][seat] for seat in self._bandits} if bandits else {}
        return Trial(strategies, periods, None if fixed else converged, _cycle(market, strategies), arms)

    @functools.cached_property
    def _synchronous(self) -> Array | None:
        """By seat, whether all of a row's values move. None if that holds for none."""
        seats = [seat for seat, learning in self._learning.items() if learning.update == "synchronous"]
        return np.isin(range(self._market.firms), seats) if seats else None

    @functools.cached_property
    def _rates(self) -> tuple[tuple[float, float, float, float], ...]:
        return tuple(map(self._rates_of, range(self._market.firms)))

    def _rates_of(self, seat: int) -> tuple[float, float, float, float]:
        if learning := self._learning.get(seat):
            return learning.alpha, learning.beta, learning.delta, float(learning.explore)
        # Only a rule has an alpha of 0, and a bandit doesn't discount the periods between its turns.
        return (1.0, 0.0, 1.0, 0.0) if seat in self._bandits else (0.0, 0.0, 0.0, 0.0)

    def _first_values(self, luck: Deal) -> Array:
        """By seat, state and grid point."""
        values = np.repeat(self._tables[3][:, None], max(len(shape.greedy) for shape in self._shapes), axis=1)
        if ranges := {seat: learning.initial for seat, learning in self._learning.items() if learning.initial}:
            draws = luck.chance("first values", 0).numpy().random(values.shape)
            for seat, (low, high) in ranges.items():
                values[seat] = low + (high - low) * draws[seat]
        return values

    def _first_arms(self, luck: Deal) -> tuple[Array, Array, Array] | None:
        if not self._bandits:
            return None
        seats, size = range(self._market.firms), len(self.points)
        order = np.array([luck.chance("first pulls", seat).shuffled(range(size)) for seat in seats])
        return np.isin(seats, self._bandits), np.zeros((len(seats), size, 3)), order

    def _noise(self, luck: Deal) -> tuple[Array, Array] | None:
        market = self._market
        if not market.noise:
            return None
        keys = np.array([luck.key("learning noise", seat) for seat in range(market.firms)], np.uint64)
        return keys, market.profit_noise(np.tile(np.array(self.points)[:, None, None], (1, market.firms, 1))).T.copy()

    def _rules(self, saved: Sequence[Strategy | None], states: int) -> Array | None:
        """The grid points of the firms that don't learn, by seat, state and draw. None if all learn."""
        scripts = dict(self._scripts)
        for seat, strategy in enumerate(saved):
            if strategy:
                if replace(self._shapes[seat], state=strategy.state, greedy=strategy.greedy) != strategy:
                    raise InputError("the saved learners differ in their grids or states; load those of one condition")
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
            states = next_states(self._market, self._shapes, states, digits)
        return states


@functools.lru_cache(maxsize=16)
def _quiet(market: Market, rounds: int) -> Market:
    plain = {"talk": "none", "shock": 0, "noise": 0, "entry": None, "repricing": "together", "rounds": rounds}
    return market.model_validate(market.parameters() | plain)


def _cycle(market: Market, strategies: Sequence[Strategy | None]) -> list[list[float]] | None:
    """The actions that end up repeating, if all firms have strategies on one grid, and no shock moves a state."""
    firms = [strategy for strategy in strategies if strategy]
    if len(firms) < len(strategies) or len({firm.points for firm in firms}) > 1:
        return None
    if market.shock and any(firm.results for firm in firms):
        return None
    return [[firms[0].points[digit] for digit in digits] for digits in limit_cycle(market, firms)]
