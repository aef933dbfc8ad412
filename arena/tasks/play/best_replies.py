"""What each seat would have gained by the best reply to the others' strategies, and which pairings are equilibria."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from arena.plugins.analysis import Batch
from arena.plugins.tallies import Seat, SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.history import decode
from arena.record.measures import EXPECTED_PAYOFF
from arena.reporting.conditions.results import GAIN
from arena.stats.estimates import ALPHA, Clusters, Estimate, Scale, Tally, clipped, is_certain
from arena.stats.samples import Sample

_LOSSES = "losses"


class BestReplies:
    """The gains of the seats whose rivals' strategies are known. A family's analysis may bound those of the others.

    If the seat's own strategy is known too, its gain is exact. If not, each match has what the seat's moves gave away,
    move by move. The mean of that is the gain (Kakade and Langford, 2002), with none of the rivals' luck in it. Where
    its own probabilities are recorded, its expected payoff has less luck still, and the gain is taken from that.
    """

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        self._condition = condition
        self._losses: dict[Seat, Tally] = defaultdict(lambda: Tally(clusters))
        # Where a match was forfeited, or stored without losses, payoffs give the same mean with more noise.
        self._by_payoffs: set[Lineup] = set()
        self._with_probabilities: set[Seat] = set()

    def take(self, batch: Batch) -> None:
        known = self._condition.known(batch.lineup)
        if any(match.status == "forfeit" for match in batch.matches):
            self._by_payoffs.add(batch.lineup)
        elif seats := [seat for seat, facts in enumerate(known) if "best" in facts and "value" not in facts]:
            histories = [decode(match.history) for match in batch.matches]
            self._with_probabilities |= {
                (batch.lineup, move["seat"]) for move in histories[0]["moves"] if "probabilities" in move
            }
            stored = [history.get("losses") for history in histories]
            if None in stored:
                self._by_payoffs.add(batch.lineup)
                return
            for seat in seats:
                self._losses[batch.lineup, seat].add(batch.deals, np.array(stored, float)[:, seat])

    def complete(self, tallies: SeatTallies) -> None:
        for lineup in self._condition.lineups:
            for seat, known in enumerate(self._condition.known(lineup)):
                if "best" not in known:
                    continue
                payoff = tallies.sample("payoff", [(lineup, seat)])
                finished = payoff.seen
                sharpest = payoff if payoff.is_bracketed else tallies.sample(EXPECTED_PAYOFF, [(lineup, seat)])
                if lineup in self._by_payoffs:
                    sample = sharpest.short_of(known["best"])
                elif "value" in known or known["best"] == known["worst"]:
                    sample = Sample.constant(known["best"] - known.get("value", known["best"]), finished)
                else:
                    losses, most = self._losses[lineup, seat], known.get("most_lost", known["best"] - known["worst"])
                    not_its_own = np.maximum(finished.weights - losses.weights, 0)  # A move was made for it.
                    sample = Sample.of(losses, Scale(0.0, most)).with_missing(not_its_own)
                    if (lineup, seat) in self._with_probabilities and not (sample.is_bracketed or payoff.is_bracketed):
                        tallies.put(_LOSSES, (lineup, seat), sample)
                        sample = sharpest.short_of(known["best"])
                tallies.put(GAIN, (lineup, seat), sample)


def gain_of(tallies: SeatTallies, seats: Sequence[Seat], alpha: float = ALPHA) -> Estimate | None:
    """The mean gain over some seats. It is unknown if that of any is."""
    if not all(tallies.is_given(GAIN, seat) for seat in seats):
        return None
    estimate = tallies.sample(GAIN, seats).estimate(alpha)
    if estimate is None:
        return None
    if all(tallies.is_given(_LOSSES, seat) for seat in seats):
        # A single move that gave something away shows that there is a gain, by Markov's inequality.
        least = alpha / 2 * tallies.sample(_LOSSES, seats).seen.mean
        estimate = clipped(estimate, (least, math.inf))
    # No strategy does worse than the worst reply, though luck or a forfeit may.
    known = [tallies.condition.known(lineup)[seat] for lineup, seat in seats]
    most = max(facts["best"] - facts["worst"] if "best" in facts else math.inf for facts in known)
    return clipped(
        estimate, (0.0, most if estimate["mean"] <= most and not any(map(tallies.has_forfeits, seats)) else math.inf)
    )


def equilibrium_verdicts(tallies: SeatTallies) -> dict[Lineup, bool | None]:
    """By lineup: True if no seat can gain, False if one can, and None if the matches don't tell.

    The claims that rest on a sample hold all at once, by Bonferroni's correction.
    """
    seats = {lineup: [(lineup, seat) for seat in range(len(lineup.players))] for lineup in tallies.condition.lineups}
    gains = {seat: gain_of(tallies, [seat]) for table in seats.values() for seat in table}
    sampled = [seat for seat, gain in gains.items() if gain and not is_certain(gain)]
    gains |= {seat: gain_of(tallies, [seat], ALPHA / len(sampled)) for seat in sampled}
    verdicts: dict[Lineup, bool | None] = {}
    for lineup, table in seats.items():
        known = [gain for seat in table if (gain := gains[seat])]
        if any(gain["low"] > 0 for gain in known):
            verdicts[lineup] = False
        elif len(known) == len(table) and all(gain["high"] == 0 for gain in known):
            verdicts[lineup] = True
        else:
            verdicts[lineup] = None
    return verdicts
