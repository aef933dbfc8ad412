"""What share a generalist and its specialists agree on, and how they then invest, beside theory."""

import functools
from collections.abc import Sequence

from arena.agents.mechanisms.fine_tuning import fine_tuning_equilibrium
from arena.agents.player import Player
from arena.agents.scripted.rule import RulePlayer
from arena.engine.match import Match
from arena.games.mechanisms.fine_tuning import FineTuning, Venture
from arena.games.narration.game import NarratedState
from arena.plugins.measuring import Values
from arena.plugins.study import References, Study
from arena.record.history import Observation
from arena.record.measures import Measure, rate
from arena.solvers.extensive.fine_tuning import Negotiation, best_lift, efficient, first_best, pareto_range, solutions
from arena.stats.averages import mean

_TITLES = {
    "equilibrium": "Subgame-perfect offers",
    "generalist_dictates": "Generalist dictates",
    "specialist_dictates": "Specialist dictates",
    "vertical_monopoly": "Vertical monopoly",
    "egalitarian": "Egalitarian",
    "nash": "Nash bargaining",
    "kalai_smorodinsky": "Kalai-Smorodinsky",
    "best_performance": "Best performance",
}
_CONDUCT = {
    "contributes": rate("Contributes", "How often a specialist adopted the model and added to it, after a deal."),
    "free_rides": rate("Free-rides", "How often a specialist adopted the model and added nothing, after a deal."),
    "stays_out": rate("Stays out", "How often a specialist didn't adopt the model, after a deal."),
}


def _conduct(lift: float | None) -> str:
    return "stays_out" if lift is None else "contributes" if lift else "free_rides"


class FineTuningStudy(Study[FineTuning]):
    name = "fine_tuning"
    games = FineTuning

    @functools.cached_property
    def _negotiation(self) -> Negotiation:
        return Negotiation(self.game)

    @functools.cached_property
    def _equilibrium(self) -> Venture:
        return self._negotiation.ventures[self._negotiation.offers[0]]

    @functools.cached_property
    def _solutions(self) -> dict[str, Venture]:
        return solutions(self.game)

    @functools.cached_property
    def _efficient(self) -> set[float]:
        return {venture.share for venture in efficient(self._negotiation.ventures)}

    def measures(self) -> dict[str, Measure]:
        game, (base, *lifts) = self.game, self.game.limits
        rejected = "The offers that were rejected before a deal."
        final = "After fine-tuning, as a mean over the specialists' markets. One that isn't served counts as 0."
        efficiency = "Total payoff over what one owner of all the firms could make. A loss counts as 0."
        efficient = (
            "Deals that no other whole percentage betters for one side without worsening for the other, if all invest "
            "as theory says."
        )
        return {
            "agreement": rate("Agreement", by_seat=False),
            "generalist_share": rate("Generalist's share", "Its part of the revenue, in deals.", by_seat=False),
            "base_performance": Measure("Base performance", "What the generalist built.", 0.0, base, by_seat=False),
            "final_performance": Measure("Final performance", final, 0.0, base + max(lifts), by_seat=False),
            "efficiency": rate("Efficiency", efficiency, by_seat=False),
            "pareto_efficient": rate("Efficient shares", efficient, by_seat=False),
            **({"delay": Measure("Delay", rejected, 0.0, game.rounds - 1, by_seat=False)} if game.rounds > 1 else {}),
            "best_reply_distance": rate(
                "From the best reply",
                "How far an investment is from the subgame-perfect one at the agreed share, over the most allowed.",
            ),
            "overinvestment": rate("Overinvestment", "The distance from the best reply, with its sign.", low=-1),
            **{name: measure for name, measure in _CONDUCT.items() if game.optional or name != "stays_out"},
        }

    def observe(self, end: NarratedState, match: Match) -> Observation:
        no_deal: dict[str, Values] = {"agreement": 0.0, "efficiency": self._efficiency(0)}
        measures = self._of_deal(end.outcome, end.round) if end.outcome else no_deal
        return {"measures": measures, "roles": ("generalist", *["specialist"] * len(self.game.firms))}

    def _efficiency(self, total: float) -> float | None:
        most = first_best(self.game)
        return min(1.0, max(0.0, total / most)) if most else None

    def _terms(self, venture: Venture) -> dict[str, float | None]:
        return {
            "generalist_share": venture.share,
            "base_performance": venture.base,
            "final_performance": venture.performance,
            "efficiency": self._efficiency(sum(venture.payoffs)),
        }

    def _of_deal(self, venture: Venture, in_round: int) -> dict[str, Values]:
        game, share = self.game, venture.share
        best = [self._negotiation.ventures[round(100 * share)].base]
        best += [best_lift(game, firm, share) for firm in game.firms]
        excess = [
            None if made is None else round((made - due) / limit, 12) + 0.0
            for made, due, limit in zip((venture.base, *venture.lifts), best, game.limits, strict=True)
        ]
        return {
            **self._terms(venture),
            "agreement": 1.0,
            "efficiency": self._efficiency(sum(venture.payoffs) * game.discount ** (in_round - 1)),
            "pareto_efficient": float(share in self._efficient),
            "delay": in_round - 1,
            "best_reply_distance": [None if gap is None else abs(gap) for gap in excess],
            "overinvestment": excess,
            **{name: [None, *(float(_conduct(lift) == name) for lift in venture.lifts)] for name in _CONDUCT},
        }

    def references(self) -> References:
        predicted = {
            name: mean([value for value in values if value is not None]) if isinstance(values, list) else values
            for name, values in self._of_deal(self._equilibrium, 1).items()
        }
        solved = {_TITLES[name]: self._terms(venture) for name, venture in self._solutions.items()}
        return {
            source: {name: figure for name, figure in figures.items() if figure is not None}
            for source, figures in ({"equilibrium": predicted} | solved).items()
        }

    def theory(self) -> str:
        venture = self._equilibrium
        conduct = [
            "stays out" if lift is None else f"adds {lift:.6g}" if lift else "free-rides" for lift in venture.lifts
        ]
        specialists = ", ".join(f"{self.game.name(place)} {does}" for place, does in enumerate(conduct, 1))
        return (
            f"In the subgame-perfect equilibrium the generalist asks for {venture.share:.0%} of the revenue, which is "
            f"accepted. It builds a performance of {venture.base:.6g}; {specialists}."
        )

    def solution(self) -> dict[str, object]:
        others = "Specialists" if self.game.seats > 2 else "Specialist"
        rows = []
        for name, venture in ({"equilibrium": self._equilibrium} | self._solutions).items():
            amounts = venture.base, venture.performance, *venture.sides
            rows.append([_TITLES[name], f"{venture.share:.6f}", *(f"{amount:.6g}" for amount in amounts)])
        columns = ["Solution", "Share", "Base", "Final", "Generalist", others]
        return {
            "payoffs": list(self._equilibrium.payoffs),
            "offers": self._negotiation.offers,
            "first_best": first_best(self.game),
            "pareto_range": list(pareto_range(self._solutions)),
            "bargaining_solutions": {name: self._described(venture) for name, venture in self._solutions.items()},
            "table": {"title": "Bargaining solutions", "columns": columns, "rows": rows},
        }

    def _described(self, venture: Venture) -> dict[str, float | Sequence[str | float | None] | None]:
        conduct = [*map(_conduct, venture.lifts)]
        return {**self._terms(venture), "lifts": [*venture.lifts], "conduct": conduct, "payoffs": [*venture.payoffs]}

    def equilibrium_player(self) -> Player:
        return RulePlayer(fine_tuning_equilibrium(self.game))
