"""Bargainers in equilibrium. One who is indifferent accepts."""

import math
from typing import Any

from arena.agents.scripted.rule import Rule
from arena.games.bargaining.alternating_offers import Splitting
from arena.games.bargaining.buyer_seller import BUYER, SELLER, BuyerSeller
from arena.games.bargaining.item_negotiation import ItemNegotiation
from arena.games.bargaining.nash_demand import NashDemand
from arena.games.bargaining.offers import ACCEPT, REJECT, WALK_AWAY
from arena.games.luck import Luck
from arena.games.narration.game import Seen
from arena.solvers.extensive.bargaining import last_price, nash_solution, subgame_perfect_offers


def _question(facts: Seen) -> tuple[int, Any]:
    """The round, and the offer that is to be answered, if any."""
    assert facts.question is not None
    return (facts.question.what, None) if facts.question.kind == "offer" else facts.question.what


def splitting_equilibrium(game: Splitting) -> Rule:
    least = subgame_perfect_offers(game.pie, game.discounts, game.deadline, game.fallback)

    def rule(facts: Seen, luck: Luck) -> float:
        round, offer = _question(facts)
        if offer is None:
            return math.ceil(least[round - 1] * 1e6 - 1e-3) / 1e6
        if offer >= least[round - 1] - 1e-8:
            return ACCEPT
        return WALK_AWAY if least[round - 1] == game.fallback[facts.place] and round < game.deadline else REJECT

    return rule


def demands(game: NashDemand) -> tuple[int, int]:
    """Every efficient split is an equilibrium. This is the one nearest to Nash's solution."""
    first = round(nash_solution(game.feasible(None), game.outside)[0])
    fair = first >= game.outside[0] and game.pie - first >= game.outside[1]
    return (first, game.pie - first) if fair else (game.pie, game.pie)  # No whole split beats walking away.


def nash_demand_equilibrium(game: NashDemand) -> Rule:
    return lambda facts, luck: demands(game)[facts.place]


def buyer_seller_equilibrium(game: BuyerSeller) -> Rule:
    """Waiting is free, so nobody concedes before the last offer, which is a monopolist's."""
    ranges = game.cost, game.value
    # Whoever took less than this early on could be sorted from those who hold out, and then be charged more.
    bar = {SELLER: game.value[1], BUYER: game.cost[0]}

    def rule(facts: Seen, luck: Luck) -> int:
        (round, price), selling = _question(facts), facts.place == SELLER
        if price is None:
            final = last_price(facts.briefing, ranges[1 - facts.place], selling)
            return final if round == game.deadline else game.dearest * selling
        limits = [facts.briefing, bar[facts.place]] if round < game.deadline else [facts.briefing]
        return ACCEPT if (price >= max(limits) if selling else price <= min(limits)) else REJECT

    return rule


def item_negotiation_equilibrium(game: ItemNegotiation) -> Rule:
    """Waiting is free, so whoever has the last offer gets everything."""

    def rule(facts: Seen, luck: Luck) -> Any:
        strong, offer = facts.place == (game.deadline - 1) % 2, _question(facts)[1]
        if offer is None:
            return tuple(count * strong for count in facts.briefing.pool)
        return REJECT if strong and any(offer) else ACCEPT

    return rule
