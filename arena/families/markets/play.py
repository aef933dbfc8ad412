"""A match in a market: its learners are trained first, and near its end it is forked for the deviation test."""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from arena.agents.player import Decision
from arena.agents.pricing.strategy import Strategy, frozen_play, nearest, next_states
from arena.agents.pricing.training import Trial
from arena.engine.deviations import Deviation, play_with_forks
from arena.engine.match import Match, recorded
from arena.engine.matchup import Matchup
from arena.families.markets.best_replies import DISCOUNT
from arena.families.markets.forcing import UNDERCUT, deviations_from
from arena.families.markets.known_rules import gain_against_rules, known_rules
from arena.families.markets.stored import MarketObservation, StoredTest, StoredTrial, actions_of, with_figures
from arena.games.pricing.market import Market
from arena.record.history import CHANCE, History, Move, Observation, StoredMatch, encode


def trained(match: Match, trial: Trial | None) -> Match:
    if trial:
        match.players = [trial.trained(player, seat) for seat, player in enumerate(match.players)]
        match.luck.add(CHANCE)
    return match


def _forks(market: Market, matchup: Matchup, trial: Trial | None) -> tuple[range, int]:
    """The periods in which the match is forked, and for how many each fork lasts.

    They cover the cycle of learners, and the timetable of firms that take turns. A fork must give each firm two turns.
    """
    first = market.arrival + 1
    horizon = min(matchup.horizon, market.rounds // 2, market.rounds - first + 1)
    last = market.rounds - horizon + 1
    slowest = max(schedule.every for schedule in market.schedules)
    if horizon < 2 * slowest or market.firms < 2 or last - first + 1 < market.timetable:
        return range(0), 0
    covered = math.lcm(market.timetable, len(trial.cycle) if trial and trial.cycle else 1)
    return range(max(first, last + 1 - covered), last + 1), horizon


def stored_trial(trial: Trial) -> StoredTrial:
    strategies = [strategy and strategy.stored() for strategy in trial.strategies]
    stored = StoredTrial(
        strategies=strategies, periods=trial.periods, converged=bool(trial.converged), cycle=trial.cycle
    )
    if trial.converged is None:
        stored["fixed"] = True
    return stored


def _observation(trial: Trial | None, tests: list[StoredTest], is_certain: bool) -> MarketObservation:
    observation = MarketObservation(deviations=tests, certain=is_certain)
    if trial:
        observation["learning"] = stored_trial(trial)
    return observation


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
        state = match.environment.position
        actions = tuple(
            market.action(moves[seat]) if seat in moves else past[-1].actions[seat]
            for seat, past in enumerate(state.past)
        )
        return deviations_from(
            market, state.period % market.timetable, actions, match.matchup.deviations, horizon, seen
        )

    tests = [
        _stored_test(
            start,
            deviation,
            None if fork.faults else actions_of(fork.moves, market.firms, market.goods)[start - 1 :].tolist(),
        )
        for start, deviation, fork in await play_with_forks(match, starts, horizon, forced)
    ]
    observation = _observation(trial, tests, not match.luck)
    strategies = trial.strategies if trial else [None] * market.firms
    if tests and not all(strategies) and (rules := known_rules(market, match.players, strategies)):
        observation["best_reply_gain"] = gain_against_rules(market, rules, DISCOUNT)  # type: ignore[arg-type]
    return with_figures(market, [] if match.faults else match.moves, observation)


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

    steps = [*itertools.islice(frozen_play(market, tables), market.rounds)]

    def forked(start: int, deviation: Deviation, periods: int) -> list[list[tuple[float]]]:
        """Each period's actions."""
        forced, actions = market.action(deviation.move)[0], []
        as_seen = int(nearest(points, forced))
        states, digits = steps[start - 1].states, [*steps[start - 1].digits]
        levels = [points[digit] for digit in digits]
        for period in range(periods):
            for seat in market.movers(start - 1 + period):
                if seat == deviation.seat and period < deviation.rounds:
                    digits[seat], levels[seat] = as_seen, forced
                else:
                    digits[seat] = tables[seat].greedy[states[seat]]
                    levels[seat] = points[digits[seat]]
            actions.append([(level,) for level in levels])
            states = next_states(market, tables, states, digits, levels)
        return actions

    starts, horizon = _forks(market, matchup, trial)
    tests: list[StoredTest] = []
    for start in starts:
        unforced, place = tuple((points[digit],) for digit in steps[start - 1].digits), (start - 1) % market.timetable
        for deviation in deviations_from(market, place, unforced, matchup.deviations, horizon, points):
            tests.append(_stored_test(start, deviation, forked(start, deviation, horizon)))
    made: list[Move] = [
        {**moves[digits[seat]], "step": step, "round": step + 1, "seat": seat}
        for step, (_, digits) in enumerate(steps)
        for seat in market.movers(step)
    ]
    totals = market.profits(np.array(points)[[digits for _, digits in steps]][..., None]).cumsum(axis=0)[-1]
    observation = with_figures(market, made, _observation(trial, tests, is_certain=False))
    history = History(moves=made, chance=[], study=cast(Observation, observation))
    return StoredMatch(deal, "finished", None, totals.astype("<f8").tobytes(), market.rounds, False, encode(history))


@functools.lru_cache(maxsize=16)
def _moves(market: Market, points: tuple[float, ...]) -> list[Move]:
    return [recorded(0, 0, 0, market.kind, Decision(market.move([point]))) for point in points]
