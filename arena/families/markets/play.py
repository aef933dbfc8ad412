"""A match in a market: its learners are trained first, and near its end it is forked for the deviation test."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from arena.agents.player import Decision
from arena.agents.pricing.strategy import Strategy, frozen_play, nearest, next_states
from arena.agents.pricing.training import Trial
from arena.engine.deviations import Deviation, play_with_forks
from arena.engine.match import Match, recorded
from arena.engine.matchup import Matchup
from arena.families.markets.forcing import UNDERCUT, deviations_from
from arena.families.markets.stored import MarketObservation, StoredTest, StoredTrial, actions_of, with_figures
from arena.games.pricing.market import Market
from arena.record.history import CHANCE, History, Move, Observation, StoredMatch, encode


def trained(match: Match, trial: Trial | None) -> Match:
    if trial:
        match.players = [trial.trained(player, seat) for seat, player in enumerate(match.players)]
        match.luck.add(CHANCE)
    return match


def _forks(market: Market, matchup: Matchup, trial: Trial | None) -> tuple[range, int]:
    """The periods in which the match is forked, and for how many each fork lasts. Learners' cover their cycle."""
    first = market.arrival + 1
    horizon = min(matchup.horizon, market.rounds // 2, market.rounds - first + 1)
    if horizon < 2 or market.firms < 2 or market.is_staggered:
        return range(0), 0
    last = market.rounds - horizon + 1
    return range(max(first, last + 1 - len(trial.cycle if trial and trial.cycle else [0])), last + 1), horizon


def stored_trial(trial: Trial) -> StoredTrial:
    strategies = [strategy and strategy.stored() for strategy in trial.strategies]
    stored = StoredTrial(
        strategies=strategies, periods=trial.periods, converged=bool(trial.converged), cycle=trial.cycle
    )
    if trial.converged is None:
        stored["fixed"] = True
    return stored


def _observation(
    market: Market, moves: Sequence[Move], trial: Trial | None, tests: list[StoredTest], is_certain: bool
) -> MarketObservation:
    observation = MarketObservation(deviations=tests, certain=is_certain)
    if trial:
        observation["learning"] = stored_trial(trial)
    return with_figures(market, moves, observation)


def _stored_test(start: int, deviation: Deviation, actions: Any) -> StoredTest:
    test = StoredTest(round=start, seat=deviation.seat, actions=actions)
    if deviation.kind != UNDERCUT:
        test["kind"], test["forced"] = deviation.kind, deviation.rounds
    return test


async def played_with_tests(match: Match, market: Market, trial: Trial | None) -> MarketObservation:
    """Play a match and the forks of its deviation test."""
    starts, horizon = _forks(market, match.matchup, trial)

    seen = next((strategy.points for strategy in trial.strategies if strategy), ()) if trial else ()

    def forced(moves: Mapping[int, Any]) -> list[Deviation]:
        return deviations_from(
            market, tuple(map(market.action, moves.values())), match.matchup.deviations, horizon, seen
        )

    tests = [
        _stored_test(
            start,
            deviation,
            None if fork.faults else actions_of(fork.moves, market.firms, market.goods)[start - 1 :].tolist(),
        )
        for start, deviation, fork in await play_with_forks(match, starts, horizon, forced)
    ]
    return _observation(market, [] if match.faults else match.moves, trial, tests, not match.luck)


def fixed_tables(market: Market, trial: Trial) -> list[Strategy]:
    """The firms' strategies, if they are all that there is to the match."""
    tables = [strategy for strategy in trial.strategies if strategy]
    simple = trial.cycle and market.talk == "none" and not (market.shock or market.noise or market.entry)
    if market.overrides(Market, "turn", "after", "payoffs"):
        return []
    return tables if simple and (not market.grid or tables[0].points == tuple(market.points())) else []


def played_from_tables(
    matchup: Matchup, market: Market, deal: int, trial: Trial, tables: Sequence[Strategy]
) -> StoredMatch:
    """A match with its tests, for firms that are all fixed tables, without the cost of views."""
    points = tables[0].points
    moves = _moves(market, points)

    def forked(states: list[int], deviation: Deviation, periods: int) -> list[list[tuple[float]]]:
        """Each period's actions."""
        forced, actions = market.action(deviation.move)[0], []
        as_seen = int(nearest(points, forced))
        for period in range(periods):
            digits = [table.greedy[state] for table, state in zip(tables, states, strict=True)]
            actions.append([(points[digit],) for digit in digits])
            if period < deviation.rounds:
                digits[deviation.seat], actions[-1][deviation.seat] = as_seen, (forced,)
            states = next_states(market, tables, states, digits, [action for (action,) in actions[-1]])
        return actions

    steps = [*itertools.islice(frozen_play(market, tables), market.rounds)]
    starts, horizon = _forks(market, matchup, trial)
    tests: list[StoredTest] = []
    for start in starts:
        states, digits = steps[start - 1]
        unforced = tuple((points[digit],) for digit in digits)
        for deviation in deviations_from(market, unforced, matchup.deviations, horizon, points):
            tests.append(_stored_test(start, deviation, forked(states, deviation, horizon)))
    made: list[Move] = [
        {**moves[digits[seat]], "step": step, "round": step + 1, "seat": seat}
        for step, (_, digits) in enumerate(steps)
        for seat in market.movers(step)
    ]
    totals = market.profits(np.array(points)[[digits for _, digits in steps]][..., None]).cumsum(axis=0)[-1]
    history = History(
        moves=made, chance=[], study=cast(Observation, _observation(market, made, trial, tests, is_certain=False))
    )
    return StoredMatch(deal, "finished", None, totals.astype("<f8").tobytes(), market.rounds, False, encode(history))


@functools.lru_cache(maxsize=16)
def _moves(market: Market, points: tuple[float, ...]) -> list[Move]:
    return [recorded(0, 0, 0, market.kind, Decision(market.move([point]))) for point in points]
