"""The fine-tuning game by backward induction, and its bargaining solutions (Laufer, Kleinberg and Heidari, 2024).

A share is the generalist's part of the revenue. Whoever is indifferent accepts an offer, and adopts the model.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence

from arena.games.mechanisms.fine_tuning import GENERALIST, FineTuning, Specialist, Venture
from arena.solvers.extensive import bargaining

_FINEST = 10**7  # Steps from a share of 0 to one of 1. Near a smooth peak, floats can't tell finer ones apart.
_FIRST_STEP = _FINEST // 1000
_ROUNDING = 1e-12
_TIE = 2e-15

Pick = Callable[[Sequence[Venture]], Venture]


def best_lift(game: FineTuning, firm: Specialist, share: float) -> float:
    """What a specialist that has adopted the model should add. The base doesn't matter to that."""
    margin = (1 - share) * game.revenue - firm.unit_fee
    return margin / (2 * firm.cost) if margin > _ROUNDING * game.revenue else 0.0


def _least_base(game: FineTuning, firm: Specialist, share: float) -> float:
    """The base from which adopting pays."""
    shortfall = firm.entry_fee - firm.cost * best_lift(game, firm, share) ** 2
    if shortfall <= 0:
        return 0.0
    return shortfall / ((1 - share) * game.revenue) if share < 1 else math.inf


def adopts(game: FineTuning, firm: Specialist, share: float, base: float) -> bool:
    return base >= _least_base(game, firm, share) * (1 - _ROUNDING)


def investment(game: FineTuning, share: float) -> Venture:
    """Subgame-perfect play after a deal.

    The generalist's payoff is a parabola in the base that jumps up wherever one more specialist adopts. So its best
    is at a jump, or at the top of the parabola for some number of adopters.
    """
    needs = [(_least_base(game, firm, share), best_lift(game, firm, share)) for firm in game.firms]
    tops = (share * game.revenue * adopters / (2 * game.generalist_cost) for adopters in range(len(needs) + 1))
    bases = sorted({*tops, *(least for least, _ in needs if least <= game.limits[GENERALIST])})
    ventures = (game.venture(share, base, [lift if base >= least else None for least, lift in needs]) for base in bases)
    return max(ventures, key=lambda venture: venture.payoffs[GENERALIST])


def first_best(game: FineTuning) -> float:
    """The total payoff if one owner made every choice. No share gives each investor the whole return."""
    gains = sorted((firm.cost * best_lift(game, firm, 0) ** 2 - firm.entry_fee for firm in game.firms), reverse=True)
    totals = enumerate(itertools.accumulate(gains, initial=0.0))
    return max((adopters * game.revenue) ** 2 / (4 * game.generalist_cost) + gain for adopters, gain in totals)


def _highest(value: Callable[[Venture], float], ventures: Sequence[Venture]) -> Venture:
    """The venture of the highest value. Ties go to the higher total payoff."""
    best = max(map(value, ventures))
    tied = (venture for venture in ventures if value(venture) >= best - _TIE * abs(best))
    return max(tied, key=lambda venture: sum(venture.payoffs))


def efficient(ventures: Sequence[Venture]) -> list[Venture]:
    """The ventures that no other betters for one side without worsening for the other."""
    frontier = set(bargaining.pareto_frontier([venture.sides for venture in ventures]))
    return [venture for venture in ventures if venture.sides in frontier]


def _by_axioms(solve: Callable[..., bargaining.Pair], ventures: Sequence[Venture]) -> Venture:
    """The efficient share nearest to an axiomatic solution, which may be a lottery where fees dent the frontier."""
    aim = solve([venture.sides for venture in ventures])
    return min(efficient(ventures), key=lambda venture: math.dist(venture.sides, aim))


# The dictators come first, since the Kalai-Smorodinsky solution rests on the most that each side can get.
_PICKS: dict[str, Pick] = {
    "generalist_dictates": functools.partial(_highest, lambda venture: venture.sides[0]),
    "specialist_dictates": functools.partial(_highest, lambda venture: venture.sides[1]),
    "vertical_monopoly": functools.partial(_highest, lambda venture: sum(venture.payoffs)),
    "egalitarian": functools.partial(_by_axioms, bargaining.egalitarian),
    "nash": functools.partial(_by_axioms, bargaining.nash_solution),
    "kalai_smorodinsky": functools.partial(_by_axioms, bargaining.kalai_smorodinsky),
    "best_performance": functools.partial(_highest, lambda venture: venture.performance),
}


def solutions(game: FineTuning) -> dict[str, Venture]:
    """The share that each bargaining solution picks, and what follows. Several specialists count as one side.

    Each picks from a grid, which is then made finer around its pick.
    """
    tried = {point: investment(game, point / _FINEST) for point in range(0, _FINEST + 1, _FIRST_STEP)}
    picked = {}
    for name, pick in _PICKS.items():
        step = _FIRST_STEP
        picked[name] = pick([*tried.values()])
        while step > 1:
            middle = round(picked[name].share * _FINEST)
            near = range(max(0, middle - 2 * step), min(_FINEST, middle + 2 * step) + 1, step // 10)
            tried |= {point: investment(game, point / _FINEST) for point in near if point not in tried}
            step = step // 10
            picked[name] = pick([*tried.values()])
    return picked


def pareto_range(picked: dict[str, Venture]) -> tuple[float, float]:
    """The dictators' shares among the `solutions`. Without fees, just those between them are Pareto-efficient."""
    low, high = sorted(picked[name].share for name in ("generalist_dictates", "specialist_dictates"))
    return low, high


class Negotiation:
    """The subgame-perfect offers of the game as it is played: in whole percentages, in turn, up to a deadline."""

    def __init__(self, game: FineTuning) -> None:
        self.ventures = [investment(game, percent / 100) for percent in range(101)]
        self._slack = _ROUNDING * first_best(game)
        self._waiting = {game.rounds: [0.0] * game.seats}  # What rejecting is worth, by round and seat.
        self.offers: list[int] = []
        for round in range(game.rounds, 0, -1):
            deal = self._best_offer(game.proposer(round), round)
            self.offers.insert(0, self.ventures.index(deal))
            self._waiting[round - 1] = [game.discount * payoff for payoff in deal.payoffs]

    def accepts(self, seat: int, round: int, percent: int) -> bool:
        return self.ventures[percent].payoffs[seat] >= self._waiting[round][seat] - self._slack

    def _best_offer(self, proposer: int, round: int) -> Venture:
        """The proposer's best deal that all accept. Waiting never pays: all would accept the next round's deal now."""
        seats = range(len(self._waiting[round]))
        agreeable = [
            venture
            for percent, venture in enumerate(self.ventures)
            if all(self.accepts(seat, round, percent) for seat in seats)
        ]
        return _highest(lambda venture: venture.payoffs[proposer], agreeable)
