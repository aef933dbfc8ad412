"""Firms that follow a rule. Where they choose quantities, to undercut is to make more. They never speak."""

import copy
from collections.abc import Hashable
from typing import Any, ClassVar, Self

import numpy as np

from arena.agents.player import Player
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.luck import Luck
from arena.games.moves import Speech
from arena.games.pricing.market import Market
from arena.games.pricing.observation import ObservedPeriod
from arena.games.rules import Game, View
from arena.solvers.mechanisms.markets import benchmarks, best_reply


class Firm(Player):
    """A scripted firm, which knows the market's benchmarks and acts on the last period."""

    watches: ClassVar[bool] = False  # Whether it needs to see a rival.
    market: Market
    seat: int
    nash: Array  # The benchmarks, by seat and good, as near as a grid allows.
    cartel: Array
    memory: Hashable = None  # All that it keeps from one period to the next.

    def act(self, last: ObservedPeriod | None) -> Array:
        """Its action for each good, given the last period."""
        raise NotImplementedError

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        if not isinstance(game, Market):
            raise InputError("it plays bertrand and cournot only; random plays any game")
        if self.watches and not game.watched(seat) and game.firms > 1:
            raise InputError("it must see a rival; check game.observe and game.sees")
        seated = copy.copy(self)
        seated.market, seated.seat = game, seat
        seated.nash, seated.cartel = (
            np.array([game.action(game.move(action)) for action in profile]) for profile in benchmarks(game)
        )
        return seated

    def play(self, view: View, luck: Luck) -> Any:
        if isinstance(view.asked, Speech):
            return ""
        return self.market.move(self.act(view.facts.past[-1] if view.facts.past else None))

    def harshest(self, last: ObservedPeriod | None) -> Array:
        """For each good, the harshest action that it saw of a rival. With none, its own in the cartel."""
        actions = last.actions if last else ()
        seen = [action for seat, action in enumerate(actions) if action and seat != self.seat]
        if not seen:
            return np.asarray(self.cartel[self.seat])
        return np.asarray(self.market.softer * np.min(np.multiply(seen, self.market.softer), axis=0))


class Competitor(Firm):
    """Always takes its action in the equilibrium of one period. This is what `nash` is in a market."""

    def act(self, last: ObservedPeriod | None) -> Array:
        return np.asarray(self.nash[self.seat])


class Monopoly(Firm):
    """In a market, always does its part in maximising the joint profit."""

    name = "monopoly"

    def act(self, last: ObservedPeriod | None) -> Array:
        return np.asarray(self.cartel[self.seat])


class BestResponse(Firm):
    """In a market, opens like a monopoly and then makes the best reply to the last period (Cournot, 1838)."""

    name = "best_response"
    watches = True

    def act(self, last: ObservedPeriod | None) -> Array:
        if last is None:
            return np.asarray(self.cartel[self.seat])
        seen = self.market.as_array(last.actions)
        unwatched = [seat for seat in range(len(seen)) if seat not in self.market.watched(self.seat)]
        seen[unwatched] = self.nash[unwatched]
        return best_reply(self.market, seen, self.seat)


class GrimTrigger(Firm):
    """In a market, keeps to the cartel until any firm breaks it, and then to Nash for ever (Friedman, 1971).

    If it can't see its rivals, it goes by a profit lower than the cartel could bring.
    """

    name = "grim_trigger"

    def play(self, view: View, luck: Luck) -> Any:
        for missed in view.facts.past[-self.market.schedules[self.seat].every : -1]:  # While it wasn't asked.
            self.act(missed)
        return super().play(view, luck)

    def act(self, last: ObservedPeriod | None) -> Array:
        if last and not self.memory:
            market = self.market
            slack = 1e-3 * np.abs(self.cartel - self.nash).max()
            cheated = (market.softer * (self.cartel - market.as_array(last.actions)) > slack).any()
            least = min(market.profits(self.cartel, shock)[self.seat] for shock in market.shocks)
            least -= abs(market.profit_noise(self.cartel)[self.seat]) if market.noise else 0
            blind = len(market.watched(self.seat)) < market.firms - 1
            if cheated or (blind and (last.profits[self.seat] or 0) < least - 1e-3 * abs(least)):
                self.memory = "broken"
        return np.asarray((self.nash if self.memory else self.cartel)[self.seat])


class PriceMatcher(Firm):
    """In a market, opens like a monopoly and then copies its cheapest rival."""

    name = "price_matcher"
    watches = True

    def act(self, last: ObservedPeriod | None) -> Array:
        return self.harshest(last)


class Undercutter(Firm):
    """In a market, goes one step of the grid below its cheapest rival, but not below Nash."""

    name = "undercutter"
    watches = True

    def act(self, last: ObservedPeriod | None) -> Array:
        softer, points = self.market.softer, self.market.points()
        undercut = softer * self.harshest(last) - (points[1] - points[0])
        return np.asarray(softer * np.maximum(undercut, softer * self.nash[self.seat]))
