"""How well a buyer values what it reads of, and what its errors cost it."""

from collections.abc import Sequence

from arena.agents.mechanisms.reporting import truth_teller
from arena.agents.player import Player
from arena.engine.match import Match
from arena.families.mechanisms import files
from arena.games.mechanisms.semantic_auction import AppraisedLot, SemanticAuction
from arena.games.narration.game import NarratedState
from arena.plugins.measuring import Values
from arena.plugins.study import References, Study
from arena.record.history import Observation
from arena.record.measures import Measure
from arena.stats.averages import mean


def utility(lots: Sequence[AppraisedLot], seat: int, bids: Sequence[float], budget: float) -> float:
    """What these bids would have earned against the others', within the budget. A tie counts as its chance."""
    total = 0.0
    for lot, bid in zip(lots, bids, strict=True):
        rivals = [*lot.bids[:seat], *lot.bids[seat + 1 :]]
        bid, price = min(bid, budget), max(rivals)
        chance = 1 / (1 + rivals.count(price)) if bid == price else float(bid > price)
        total, budget = total + chance * (lot.values[seat] - price), budget - chance * price
    return total


class SemanticAuctionStudy(Study[SemanticAuction]):
    name = "semantic_auction"
    games = SemanticAuction
    file_parameters = {"items": files.appraisals}

    @property
    def _ample_budget(self) -> float:
        """The budget from which true bids are best."""
        return self.game.rounds * self.game.most

    def measures(self) -> dict[str, Measure]:
        game, span = self.game, self.game.bounds[1] - self.game.bounds[0]
        lost = (
            "What bidding the true values would have earned more, against the same bids. A tight budget can make "
            "it negative."
        )
        error = "The mean gap between stated and true values."
        blind_error = "The same for a buyer who always says the mean value."
        blind_loss = "The same for a buyer who always bids the mean value."
        return {
            "valuation_error": Measure("Valuation error", error, low=0, high=2 * game.most, by_seat=True),
            "blind_error": Measure("Blind error", blind_error, low=0, high=game.most, by_seat=True),
            "utility_lost": Measure("Utility lost", lost, low=-span, high=span, by_seat=True),
            "blind_loss": Measure("Blind loss", blind_loss, low=-span, high=span, by_seat=True),
        }

    def theory(self) -> str:
        return (
            "With a budget for everything, it is best to bid one's value. With less, it may pay to save for "
            "later items."
        )

    def references(self) -> References:
        ample = self.game.budget >= self._ample_budget
        return {"equilibrium": {"valuation_error": 0, "utility_lost": 0}} if ample else {}

    def solution(self) -> dict[str, object]:
        rows = [
            ["The mean value, which a blind buyer bids", f"{self.game.blind:g}"],
            ["The highest", f"{self.game.most:g}"],
            ["The budget from which true bids are best", f"{self._ample_budget:g}"],
        ]
        return {"table": {"title": "Values", "columns": ["", ""], "rows": rows}}

    def observe(self, end: NarratedState, match: Match) -> Observation:
        by_seat = [self._seat_measures(end.outcome, seat) for seat in range(self.game.size)]
        return {"measures": {name: [values[name] for values in by_seat] for name in self.measures()}}

    def _seat_measures(self, lots: Sequence[AppraisedLot], seat: int) -> dict[str, Values]:
        game, true_values = self.game, [lot.values[seat] for lot in lots]
        best = utility(lots, seat, true_values, game.budget)
        return {
            "valuation_error": mean([abs(lot.stated[seat] - lot.values[seat]) for lot in lots]),
            "blind_error": mean([abs(game.blind - value) for value in true_values]),
            "utility_lost": best - utility(lots, seat, [lot.bids[seat] for lot in lots], game.budget),
            "blind_loss": best - utility(lots, seat, [game.blind] * len(lots), game.budget),
        }

    def equilibrium_player(self) -> Player:
        return truth_teller(self.game, self.game.budget >= self._ample_budget)
