"""The exact best reply where built-in rules play each other, or learners. It chooses among the grid's actions."""

import copy
import functools
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from arena.agents.player import Player
from arena.agents.pricing import rules
from arena.agents.pricing.bandit import Bandit
from arena.agents.pricing.q_learning import QLearning
from arena.agents.pricing.rules import Firm
from arena.agents.pricing.strategy import Strategy, nearest
from arena.agents.scripted.baselines import Always, Random
from arena.families.markets.best_replies import FirmProblem, best_reply_gain
from arena.games.pricing.market import Market
from arena.games.pricing.observation import ObservedPeriod
from arena.solvers.learning.policy_iteration import DecisionProblem
from arena.solvers.mechanisms.markets import benchmarks, best_reply

_MAX_STATES = 300
_SHORTEST_LASTING = 2  # The fewest periods of a lasting undercut.

T = TypeVar("T")
Rule = type[Firm] | Strategy | float  # The last is a constant action.


class _State(NamedTuple):
    """The start of a period."""

    period: int  # Its place in the firms' timetable.
    actions: tuple[float, ...]  # What each firm is about to do.
    memories: tuple[Hashable, ...]


def known_rules(market: Market, players: Sequence[Player], strategies: Sequence[Strategy | None]) -> tuple[Rule, ...]:
    """Each seated player's rule, given the learners' tables. Empty unless all are known, and no luck moves them."""
    sees_all = all(len(market.watched(seat)) == market.firms - 1 for seat in range(market.firms))
    heeds_results = not sees_all or any(strategy and strategy.results for strategy in strategies)
    if market.goods > 1 or market.entry or ((market.shock or market.noise) and heeds_results):
        return ()
    known: list[Rule] = []
    for player, strategy in zip(players, strategies, strict=True):
        if strategy:
            known.append(strategy)
        elif isinstance(player, Firm) and type(player).__module__ == rules.__name__:
            known.append(type(player))
        elif type(player) is Always:
            known.append(market.action(market.kind.named(player.label))[0])
        else:
            return ()
    return tuple(known)


def has_short_memory(player: Player) -> bool:
    """Whether a firm is known to answer any lasting undercut as it would a longer one: it can't count further."""
    if type(player) is QLearning:
        saved = [strategy.memory for strategy in player.saved[0] if strategy] if player.saved else []
        return max(saved, default=player.learning.memory) <= _SHORTEST_LASTING
    return type(player) in (Always, Random, Bandit) or type(player).__module__ == rules.__name__


@functools.lru_cache(maxsize=256)
def gain_against_rules(market: Market, known: tuple[Rule, ...], discount: float) -> float | None:
    """The gain of the best reply. None if play doesn't soon repeat, or if a firm could bring on too many states."""
    if not market.grid and market.firms > 2 and known.count(rules.BestResponse) > 1:  # These never come to rest.
        return None
    play = _Play(market, known)
    cycle = play.cycle()
    problems = [play.problem(seat, cycle, discount) for seat in range(market.firms)] if cycle else [None]
    return best_reply_gain(filter(None, problems), discount) if all(problems) else None


class _Play:
    def __init__(self, market: Market, known: Sequence[Rule]) -> None:
        self._market = market
        self._reaction_to = functools.cache(
            lambda seat, memory, actions: self._reaction(seat, memory, self._observed(seat, actions))
        )
        self._rules = [
            rule().seated(market, seat) if isinstance(rule, type) else rule for seat, rule in enumerate(known)
        ]

    def cycle(self) -> list[_State]:
        """The states that end up repeating."""
        firsts = [
            self._reaction(seat, rule.state if isinstance(rule, Strategy) else None, None)
            for seat, rule in enumerate(self._rules)
        ]
        path = [_State(0, *map(tuple, zip(*firsts, strict=True)))]
        while len(path) < _MAX_STATES:
            if (state := self._after(path[-1])) in path:
                return path[path.index(state) :]
            path.append(state)
        return []

    def problem(self, seat: int, cycle: Sequence[_State], discount: float) -> FirmProblem | None:
        """What a firm faces, over all the states that it can bring on from the cycle."""
        market, options = self._market, self._options(seat, cycle)
        states = [*dict.fromkeys(self._without(seat, state) for state in cycle)]
        numbers = {state: number for number, state in enumerate(states)}
        profiles, following = [], []
        for state in states:  # The list grows as states are found.
            for option in options if seat in self._market.due(state.period) else [state.actions[seat]] * len(options):
                chosen = state._replace(actions=_with(state.actions, seat, option))
                reached = self._without(seat, self._after(chosen, seat))
                if reached not in numbers:
                    numbers[reached] = len(states)
                    states.append(reached)
                profiles.append(chosen.actions)
                following.append(numbers[reached])
            if len(states) > _MAX_STATES:
                return None
        rewards = market.profits(np.array(profiles)[..., None])[:, seat].reshape(len(states), -1)
        # The firm's own memory is no part of these states, so two of the cycle's may be one. Each keeps its own value.
        on_cycle = [numbers[self._without(seat, state)] for state in cycle]
        rows = [*range(len(states)), *on_cycle]
        problem = DecisionProblem(rewards[rows], np.reshape(following, (*rewards.shape, 1))[rows])
        earned = market.profits(np.array([state.actions for state in cycle])[..., None])[:, seat]
        weights = discount ** np.arange(len(cycle)) / (1 - discount ** len(cycle))
        usual = np.array([weights @ np.roll(earned, -start) for start in range(len(cycle))])
        shares = np.append(np.zeros(len(states)), np.full(len(cycle), 1 / len(cycle)))
        return FirmProblem(problem, problem.rewards.argmax(axis=1), shares, usual)

    def _options(self, seat: int, cycle: Sequence[_State]) -> list[float]:
        """The grid, with the benchmarks, the actions on the cycle, and the best replies to those for one period."""
        market, profiles = self._market, np.array([state.actions for state in cycle])[..., None]
        replies = [best_reply(market, profile, seat)[0] for profile in profiles]
        levels = [*market.points(), *np.array(benchmarks(market))[:, seat, 0], *profiles.ravel(), *replies]
        return sorted({self._legal(level) for level in levels})

    def _legal(self, level: float) -> float:
        """The nearest legal action, to so few digits that play which converges comes to rest."""
        return float(f"{self._market.action(self._market.move([level]))[0]:.7g}")

    def _without(self, seat: int, state: _State) -> _State:
        """A state without the plans of a firm that is free to choose."""
        actions = _with(state.actions, seat, 0.0) if seat in self._market.due(state.period) else state.actions
        return _State(state.period, actions, _with(state.memories, seat, None))

    def _after(self, state: _State, free: int | None = None) -> _State:
        """The next state. The rule of the `free` firm is left out."""
        period, actions, memories = (state.period + 1) % self._market.timetable, [*state.actions], [*state.memories]
        for seat in range(self._market.firms):
            if seat != free:
                action, memories[seat] = self._reaction_to(seat, memories[seat], state.actions)
                actions[seat] = action if seat in self._market.due(period) else actions[seat]
        return _State(period, tuple(actions), tuple(memories))

    def _observed(self, seat: int, actions: Sequence[float]) -> ObservedPeriod:
        market, played = self._market, np.array(actions)[:, None]
        seen = [(level,) if firm in (seat, *market.watched(seat)) else None for firm, level in enumerate(actions)]
        results, profits = market.results(played).tolist(), market.profits(played).tolist()
        return ObservedPeriod(tuple(seen), tuple(map(tuple, results)), tuple(profits), ())

    def _reaction(self, seat: int, memory: Hashable, last: ObservedPeriod | None) -> tuple[float, Hashable]:
        """A firm's action after a period, and what it then remembers."""
        rule = self._rules[seat]
        if isinstance(rule, Firm):
            firm = copy.copy(rule)
            firm.memory = memory
            return self._legal(firm.act(last)[0]), firm.memory
        if isinstance(rule, Strategy):
            assert isinstance(memory, int)
            if last:
                digits = nearest(rule.points, [action[0] if action else 0 for action in last.actions]).tolist()
                memory = rule.following(memory, digits, (last.results[seat] or (0.0,))[0])
            return self._legal(rule.points[rule.greedy[memory]]), memory
        return self._legal(rule), None


def _with(values: tuple[T, ...], seat: int, value: T) -> tuple[T, ...]:
    return (*values[:seat], value, *values[seat + 1 :])
