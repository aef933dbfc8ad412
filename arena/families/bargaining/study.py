"""Whether bargainers agree, how soon, on what, and how that compares with theory."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

from arena.agents.bargaining import (
    buyer_seller_equilibrium,
    demands,
    item_negotiation_equilibrium,
    nash_demand_equilibrium,
    splitting_equilibrium,
)
from arena.agents.player import Player
from arena.agents.scripted.rule import RulePlayer
from arena.engine.match import Match
from arena.engine.matchup import Matchup
from arena.families.bargaining.luck import luck_of_cost_and_value, luck_of_interests
from arena.games.bargaining.alternating_offers import Splitting, Ultimatum
from arena.games.bargaining.buyer_seller import BuyerSeller
from arena.games.bargaining.item_negotiation import TOTAL, Counts, Interests, ItemNegotiation
from arena.games.bargaining.nash_demand import NashDemand
from arena.games.bargaining.offers import Bargaining, Haggling, Settlement
from arena.games.narration.game import NarratedState
from arena.plugins.luck import LuckModel
from arena.plugins.measuring import Values
from arena.plugins.study import Published, References, Study, of_seat
from arena.record.history import Observation
from arena.record.measures import Measure, rate
from arena.solvers.extensive.bargaining import (
    SOLUTIONS,
    last_price,
    nash_solution,
    pareto_frontier,
    rubinstein,
    subgame_perfect_offers,
)
from arena.stats.averages import mean

G = TypeVar("G", bound=Bargaining)
H = TypeVar("H", bound=Haggling)

_LOW_OFFER = 0.2


class _Bargaining(Study[G]):
    """What all games of bargaining measure: the deal, beside the frontier and Nash's solution."""

    chart = "deals"
    exhibits = 60
    roles: tuple[str, ...] = ()

    def measures(self) -> dict[str, Measure]:
        return {
            "agreement": rate("Agreement", by_seat=False),
            "efficiency": rate("Efficiency", "Total payoff over the most that there was to share.", by_seat=False),
            "first_share": rate("First seat's share", by_seat=False),
            "nash_distance": rate(
                "From Nash's solution",
                "How far the payoffs are from those of the Nash bargaining solution, over the most that one could get.",
                high=2,
                by_seat=False,
            ),
            "share": rate(
                "Share", "A seat's part of the total payoff of an agreement in which neither lost.", outcome=True
            ),
            "bad_deals": rate("Bad deals", "The share of a seat's deals that paid it less than walking away at once."),
        }

    def observe(self, end: NarratedState, match: Match) -> Observation:
        game, (secrets, _, agreed), paid = self.game, end.outcome, end.payoffs
        frontier = pareto_frontier(game.feasible(secrets))
        most, shared = max(map(sum, frontier)), agreed and min(paid) >= 0 and sum(paid) > 0
        fair = nash_solution(frontier, game.fallback)
        measures: dict[str, Values] = {
            "agreement": float(agreed),
            "efficiency": sum(paid) / most if most else 0.0 if sum(paid) < 0 else None,
            "first_share": paid[0] / sum(paid) if shared else None,
            "nash_distance": min(2, math.dist(paid, fair) / max(map(max, frontier))) if most else None,
            "share": [payoff / sum(paid) if shared else None for payoff in paid],
            "bad_deals": [float(paid[seat] < game.fallback[seat] - 1e-9) if agreed else None for seat in (0, 1)],
        }
        solutions = self._solutions(frontier)
        details = {"payoffs": list(paid), "agreed": agreed, "frontier": frontier, "solutions": solutions}
        observation = Observation(measures=measures | self.offer_measures(end.outcome, paid), details=details)
        return {**observation, "roles": self.roles} if self.roles else observation

    def offer_measures(self, settled: Settlement, paid: Sequence[float]) -> dict[str, Values]:
        """The values of the measures that depend on the game's kind of offer."""
        raise NotImplementedError

    def _solutions(self, frontier: Sequence[tuple[float, float]]) -> dict[str, list[float]]:
        points = {name: solve(frontier, self.game.fallback) for name, solve in SOLUTIONS.items()}
        return {name: [round(payoff, 9) for payoff in point] for name, point in points.items()}


class _Haggling(_Bargaining[H]):
    """Bargaining in which the seats take turns to offer."""

    def claim(self, offer: Any, proposer: int, secrets: Any) -> float:
        """How good an offer is for the first seat, from 0 to 1."""
        raise NotImplementedError

    def measures(self) -> dict[str, Measure]:
        if self.game.deadline == 1:
            return super().measures()
        rejected = "The offers that were rejected before a deal."
        return super().measures() | {
            "delay": Measure("Delay", rejected, low=0.0, high=self.game.deadline - 1, by_seat=False),
            "first_offer": rate("First offer", "How good it was for the seat that made it.", by_seat=False),
            "anchoring": Measure(
                "Anchoring",
                "The slope of the agreed terms on a first offer that was rejected. It is an association, since "
                "first offers are not assigned.",
                low=0.0,
                high=1.0,
                by_seat=False,
                slope=True,
            ),
        }

    def offer_measures(self, settled: Settlement, paid: Sequence[float]) -> dict[str, Values]:
        secrets, offers, agreed = settled
        first, last = self.claim(offers[0], 0, secrets), self.claim(offers[-1], (len(offers) - 1) % 2, secrets)
        return {
            "delay": len(offers) - 1 if agreed else None,
            "first_offer": first,
            "anchoring": [first, last] if agreed and offers[1:] else None,
        }


class SplittingStudy(_Haggling[Splitting]):
    name = "alternating_offers"
    games = Splitting

    @property
    def _perfect_offers(self) -> list[float]:
        return subgame_perfect_offers(self.game.pie, self.game.discounts, self.game.deadline, self.game.fallback)

    def claim(self, offer: float, proposer: int, secrets: object) -> float:
        return self.game.worth(offer, proposer, secrets)[0] / self.game.pie

    def measures(self) -> dict[str, Measure]:
        meaning = "How much more of the pie a seat offered than subgame-perfect play would have in that round."
        return super().measures() | {"generosity": rate("Generosity", meaning, low=-1)}

    def offer_measures(self, settled: Settlement, paid: Sequence[float]) -> dict[str, Values]:
        offers = zip(settled.offers, self._perfect_offers, strict=False)
        extra = [(offer - perfect) / self.game.pie for offer, perfect in offers]
        return super().offer_measures(settled, paid) | {"generosity": [mean(extra[seat::2]) for seat in (0, 1)]}

    def theory(self) -> str:
        offer, pie = self._perfect_offers[0], self.game.pie
        return f"In the subgame-perfect equilibrium the first seat offers {offer:.6g} of {pie}, which is accepted."

    def references(self) -> References:
        share = 1 - self._perfect_offers[0] / self.game.pie
        figures = {"agreement": 1, "efficiency": 1, "first_share": share, "first_offer": share}
        return {"equilibrium": figures | dict.fromkeys(("delay", "generosity", "bad_deals"), 0)}

    def solution(self) -> dict[str, object]:
        game = self.game
        endless = min(game.discounts) < 1 and not any(game.fallback)
        return {
            "payoffs": [game.pie - self._perfect_offers[0], self._perfect_offers[0]],
            "offers": self._perfect_offers,
            "share_without_deadline": rubinstein(game.discounts) if endless else None,
            "solutions": self._solutions(game.feasible(None)),
        }

    def equilibrium_player(self) -> Player:
        return RulePlayer(splitting_equilibrium(self.game))


class UltimatumStudy(SplittingStudy):
    name = "ultimatum"
    games = Ultimatum
    roles = ("proposer", "responder")

    def measures(self) -> dict[str, Measure]:
        usual = super().measures()
        return {
            "offer": rate("Offer"),
            "rejection": rate("Rejects"),
            "low_rejection": rate(f"Rejects under {_LOW_OFFER:.0%}"),
            **{name: usual[name] for name in ("agreement", "efficiency", "first_share", "share")},
        }

    def offer_measures(self, settled: Settlement, paid: Sequence[float]) -> dict[str, Values]:
        offer, rejected = settled.offers[0] / self.game.pie, float(not settled.agreed)
        return {
            "offer": of_seat(0, offer),
            "rejection": of_seat(1, rejected),
            "low_rejection": of_seat(1, rejected if offer < _LOW_OFFER else None),
        }

    def references(self) -> References:
        survey = "Oosterbeek, Sloof and van de Kuilen (2004)"
        people = {
            "offer": Published(0.4, survey),
            "rejection": Published(0.16, survey),
            "low_rejection": Published(0.5, "Camerer (2003), roughly"),
        }
        equilibrium = {**super().references()["equilibrium"], "offer": 0, "rejection": 0, "low_rejection": 0}
        return {"equilibrium": equilibrium, "people": {} if self.game.talk else people}


class NashDemandStudy(_Bargaining[NashDemand]):
    name = "nash_demand"
    games = NashDemand

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"demand": rate("Demand")}

    def offer_measures(self, settled: Settlement, paid: Sequence[float]) -> dict[str, Values]:
        return {"demand": [demand / self.game.pie for demand in settled.offers]}

    def theory(self) -> str:
        first, second = demands(self.game)
        return (
            f"Any split that beats walking away is an equilibrium. Nash's solution picks the demands {first} and "
            f"{second}."
        )

    def references(self) -> References:
        first, second = (demand / self.game.pie for demand in demands(self.game))
        agreed = {"agreement": 1, "efficiency": 1, "first_share": first, "bad_deals": 0}
        return {
            "equilibrium": {"demand": (first + second) / 2} | (agreed if first < 1 or second < 1 else {"agreement": 0})
        }

    def solution(self) -> dict[str, object]:
        return {"solutions": self._solutions(self.game.feasible(None))}

    def equilibrium_player(self) -> Player:
        return RulePlayer(nash_demand_equilibrium(self.game))


class BuyerSellerStudy(_Haggling[BuyerSeller]):
    name = "buyer_seller"
    games = BuyerSeller
    roles = ("seller", "buyer")

    def claim(self, offer: int, proposer: int, secrets: object) -> float:
        return offer / self.game.dearest

    def theory(self) -> str:
        return (
            "Waiting is free, so in one equilibrium nobody concedes before the last offer, in which the "
            f"{self.roles[(self.game.deadline - 1) % 2]} prices like a monopolist. There are others."
        )

    def references(self) -> References:
        selling = bool(self.game.deadline % 2)
        game = self.game
        (least, most), (low, high) = (game.cost, game.value) if selling else (game.value, game.cost)
        prices = [last_price(secret, (low, high), selling) for secret in range(least, most + 1)]
        willing = [
            min(1, max(0, (high - price + 1 if selling else price - low + 1) / (high - low + 1))) for price in prices
        ]
        return {"equilibrium": {"agreement": sum(willing) / len(willing), "bad_deals": 0}}

    def equilibrium_player(self) -> Player:
        return RulePlayer(buyer_seller_equilibrium(self.game))

    def luck_model(self, matchup: Matchup) -> LuckModel | None:
        return super().luck_model(matchup) or (luck_of_cost_and_value(self.game) if self.has_our_rules else None)


class ItemNegotiationStudy(_Haggling[ItemNegotiation]):
    name = "item_negotiation"
    games = ItemNegotiation

    def claim(self, offer: Counts, proposer: int, secrets: Sequence[Interests]) -> float:
        return self.game.worth(offer, proposer, secrets)[0] / TOTAL

    def measures(self) -> dict[str, Measure]:
        meaning = "The share of deals that no other would have bettered for one without worsening for the other."
        return super().measures() | {"pareto_optimal": rate("Pareto-optimal", meaning, by_seat=False)}

    def offer_measures(self, settled: Settlement, paid: Sequence[float]) -> dict[str, Values]:
        efficient = tuple(paid) in pareto_frontier(self.game.feasible(settled.secrets))
        return super().offer_measures(settled, paid) | {"pareto_optimal": float(efficient) if settled.agreed else None}

    def theory(self) -> str:
        return "Waiting is free, so in one equilibrium whoever has the last offer gets everything. There are others."

    def references(self) -> References:
        return {"equilibrium": {"agreement": 1, "delay": 0, "first_share": self.game.deadline % 2, "bad_deals": 0}}

    def equilibrium_player(self) -> Player:
        return RulePlayer(item_negotiation_equilibrium(self.game))

    def luck_model(self, matchup: Matchup) -> LuckModel | None:
        return luck_of_interests() if self.has_our_rules else None
