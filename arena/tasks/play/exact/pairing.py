"""One pairing's figures, from the policies of its players."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtri

from arena.common.arrays import Array
from arena.engine.matchup import Matchup
from arena.games.luck import address
from arena.plugins.exact import Expectation
from arena.plugins.known_play import without_rounding
from arena.record.design import KnownSeat
from arena.record.exact import ExactPairing, Figure, OrderFigures
from arena.reporting.conditions.results import GAIN
from arena.solvers.extensive.best_response import evaluate
from arena.solvers.extensive.histories import histories_of
from arena.stats.policies import bound_errors, sampling_errors
from arena.tasks.play.exact.field import Field, reached_situations
from arena.tasks.play.exact.policies import PolicyBook

_ALL_SEEN = 1e-9  # Less probability than this is rounding.

Figures = dict[str, Figure | Sequence[Figure | None] | None]  # By measure: of whole matches, or by seat.


class TreePairing:
    """A pairing on its tree. `at_ends` has the measures as `ExactMeasures` gives them, for each order of labels."""

    def __init__(
        self, field: Field, matchup: Matchup, book: PolicyBook, at_ends: Sequence[Mapping[str, Array]]
    ) -> None:
        self._field, self._matchup, self._lineup, self._book = field, matchup, matchup.lineup, book
        self._tree = tree = field.trees[matchup.lineup]
        self._histories = histories = histories_of(tree)
        self._at_ends = [{"payoff": histories.payoffs, **measures} for measures in at_ends]
        self._policies = [book.policies(self._lineup, order) for order in range(len(at_ends))]
        self._sampled = book.sampled_seats(self._lineup)
        # By order and end: its probability, and as much of that as was seen.
        self._chances = np.array([histories.reach(histories.steps(at.shares))[histories.ends] for at in self._policies])
        self._seen = np.array([histories.reach(histories.steps(at.least))[histories.ends] for at in self._policies])
        unseen = 1 - self._seen.sum(axis=1)
        self._unseen = np.where(unseen > _ALL_SEEN, unseen, 0.0)

    def figures(self, alpha: float) -> ExactPairing:
        """`alpha` is the level of the interval of each gain against a rival that was sampled."""
        measures, unseen = self._field.measures, float(self._unseen.mean())
        if not self._seen.any():
            return ExactPairing(by_seat={}, overall={}, unseen=1.0)
        names = dict.fromkeys(name for by_name in self._at_ends for name in by_name)
        figures: Figures = {name: self._measure(name) for name in names if name not in measures.sources}
        figures |= measures.derived({name: self._expectation(name) for name in measures.sources})
        paid, best = np.stack([evaluate(self._tree, at.shares) for at in self._policies], axis=1)  # By order and seat.
        gains = without_rounding(best - paid, float(np.ptp(self._tree.payoffs)))
        payoffs = figures["payoff"]
        assert isinstance(payoffs, Sequence)
        is_known = [self._knows_best_reply(seat) for seat in range(self._tree.seats)]
        figures[GAIN] = self._gains(gains.mean(axis=0), payoffs, is_known, alpha)
        pairing = stored_pairing(figures, unseen, self._matchup, self._field)
        if len(paid) > 1 and not self._sampled and not unseen:
            pairing["by_order"] = [
                OrderFigures(
                    payoffs=by_seat,
                    gains=[gain if known else None for gain, known in zip(gained, is_known, strict=True)],
                )
                for by_seat, gained in zip(paid.tolist(), gains.tolist(), strict=True)
            ]
            if all(is_known):
                pairing["blind_gains"] = self._blind_gains().tolist()
        return pairing

    def _by_end(self, name: str) -> Array:
        """A measure by order, end and column: one for each seat, or just one."""
        shape = next(by_name[name].shape for by_name in self._at_ends if name in by_name)
        return np.array([by_name.get(name, np.full(shape, np.nan)).reshape(shape[0], -1) for by_name in self._at_ends])

    def _errors(self, values: Array) -> Array:
        """By order, draw and column: to first order, what the errors of sampled policies do to an expectation."""
        if not self._sampled:
            return np.zeros((len(values), 0, values.shape[2]))
        histories = self._histories
        return np.array(
            [
                self._book.errors(self._lineup, order).T
                @ histories.gradient(histories.steps(at.smoothed), values[order])
                for order, at in enumerate(self._policies)
            ]
        )

    def _expectation(self, name: str) -> Expectation:
        values = self._by_end(name)
        return Expectation(np.einsum("oe,oec->oc", self._chances, values), self._errors(values), self._unseen)

    def _measure(self, name: str) -> Figure | list[Figure | None] | None:
        """The mean over the matches that have a value."""
        values = self._by_end(name)
        has_value, filled = ~np.isnan(values), np.nan_to_num(values)
        shares = _mean_over_orders(self._chances, has_value)
        means = _mean_over_orders(self._chances, filled) / np.maximum(shares, 1e-300)
        errors = self._errors(has_value * (filled - means) / np.maximum(shares, 1e-300)).mean(axis=0)
        lows, highs = self._ends(name, values) if self._unseen.any() else (means, means)
        figures = [
            _figure(means[column], shares[column], lows[column], highs[column], errors[:, column])
            if shares[column]
            else None
            for column in range(len(means))
        ]
        is_by_seat = any(by_name[name].ndim > 1 for by_name in self._at_ends if name in by_name)
        return figures if is_by_seat else figures[0]

    def _ends(self, name: str, values: Array) -> tuple[Array, Array]:
        """The least and the most that a measure's mean can be, whatever the players do where they weren't seen."""
        histories, has_value = self._histories, ~np.isnan(values)
        if has_value.all():
            low, high = (
                np.mean(
                    [
                        histories.least_values(histories.steps(at.least), sign * by_end)
                        for at, by_end in zip(self._policies, values, strict=True)
                    ],
                    axis=0,
                )
                for sign in (1, -1)
            )
            return low, -high
        unseen, total = self._unseen.mean(), _mean_over_orders(self._seen, np.nan_to_num(values))
        matches = _mean_over_orders(self._seen, has_value) + unseen
        least, most = (
            values.min(axis=(0, 1), where=has_value, initial=1e300),
            values.max(axis=(0, 1), where=has_value, initial=-1e300),
        )
        return (total + unseen * least) / matches, (total + unseen * most) / matches

    def _knows_best_reply(self, seat: int) -> bool:
        """Whether the tree has all of a seat's moves, and its rivals were read wherever those lead."""
        tree = self._tree
        if any(len(at.moves) < len(at.asked.options or ()) for at in tree.situations if at.seat == seat):
            return False
        for policies in self._policies:
            reached = reached_situations(tree, np.where(tree.owners == seat, 1.0, policies.smoothed))
            if not policies.is_read[tree.starts[tree.seats :][reached]].all():
                return False
        return True

    def _gains(
        self, gains: Array, payoffs: Sequence[Figure | None], is_known: Sequence[bool], alpha: float
    ) -> list[Figure | None]:
        """A best reply feeds on the noise of a sampled rival. Against any other, only the payoff is in doubt."""
        tree, seats = self._tree, self._tree.seats
        rows = slice(1, 1 + seats)  # Those of the gains, among an audit's figures.
        below = above = np.zeros(seats)
        if any(tree.totals(at.least).min() < 1 - _ALL_SEEN for at in self._policies):
            bounds = np.mean([bound_errors(tree, at.shares, at.least) for at in self._policies], axis=0)
            below, above = without_rounding(bounds[:, rows, 0], float(np.ptp(tree.payoffs)) / 100)
        by_noise = np.zeros((2, seats))
        if any(is_known[seat] and set(self._sampled) - {seat} for seat in range(seats)):
            seeds = [address(self._lineup.key, order) for order in range(len(self._policies))]
            drawn = [
                sampling_errors(tree, at.counts, seed, True) for at, seed in zip(self._policies, seeds, strict=True)
            ]
            errors = np.mean(drawn, axis=0)[:, rows]
            by_noise = np.maximum(errors.mean(axis=2) + ndtri(1 - alpha / 2) * errors.std(axis=2), 0)
        figures: list[Figure | None] = []
        for seat, (payoff, known) in enumerate(zip(payoffs, self._field.condition.known(self._lineup), strict=True)):
            gain = float(gains[seat])
            if payoff is None or not is_known[seat]:
                figures.append(payoff and _short_of_best(payoff, known))
            elif set(self._sampled) - {seat}:
                figures.append(
                    _figure(gain, 1, gain - below[seat] - by_noise[0, seat], gain + above[seat] + by_noise[1, seat])
                )
            else:
                figures.append(
                    _figure(gain, 1, gain - below[seat], gain + above[seat], -np.array(payoff.get("errors", ())))
                )
        return figures

    def _blind_gains(self) -> Array:
        """The gains if each seat played as under an order of the labels that it drew for itself, in secret."""
        tree = self._tree
        paid, best = evaluate(tree, tree.policy(np.mean([tree.plan(at.shares) for at in self._policies], axis=0)))
        return without_rounding(best - paid, float(np.ptp(tree.payoffs)))


def computed_pairing(field: Field, matchup: Matchup) -> ExactPairing:
    """The figures of scripts whose expectations took no tree."""
    expected, sources = field.computed[matchup.lineup], field.measures.sources
    figures: Figures = {
        name: [Figure(mean=mean) for mean in means.tolist()] for name, means in expected.items() if name not in sources
    }
    figures |= field.measures.derived(
        {name: Expectation(expected[name][None], np.zeros(0), np.zeros(1)) for name in sources}
    )
    payoffs, known = expected["payoff"].tolist(), field.condition.known(matchup.lineup)
    figures[GAIN] = [_short_of_best(Figure(mean=payoff), seat) for payoff, seat in zip(payoffs, known, strict=True)]
    return stored_pairing(figures, 0.0, matchup, field)


def stored_pairing(figures: Figures, unseen: float, matchup: Matchup, field: Field) -> ExactPairing:
    pairing = ExactPairing(by_seat={}, overall={}, unseen=unseen)
    for name, figure in figures.items():
        if isinstance(figure, Sequence):
            is_for_all = name not in field.measures.of_models
            pairing["by_seat"][name] = [
                of_seat if is_for_all or player not in field.scripts else None
                for of_seat, player in zip(figure, matchup.lineup.players, strict=True)
            ]
        else:
            pairing["overall"][name] = figure
    return pairing


def _short_of_best(payoff: Figure, known: KnownSeat) -> Figure | None:
    """A script's gain against other scripts, where its family knows the best reply to them."""
    if "best" not in known:
        return None
    gain = known["best"] - known.get("value", payoff["mean"])
    low, high = gain - payoff.get("above", 0), gain + payoff.get("below", 0)
    return _figure(gain, 1, low, high, -np.array(payoff.get("errors", ())))


def _mean_over_orders(chances: Array, values: Array) -> Array:
    return np.asarray(np.einsum("oe,oec->c", chances, 1.0 * values) / len(chances))


def _figure(mean: float, share: float, low: float, high: float, errors: Array | None = None) -> Figure:
    figure = Figure(mean=float(mean))
    if share < 1 - _ALL_SEEN:
        figure["share"] = float(share)
    if low < high:
        figure["below"], figure["above"] = max(0.0, float(mean - low)), max(0.0, float(high - mean))
    if errors is not None and np.abs(errors).max(initial=0) > 1e-12 * abs(mean) + 1e-14:
        figure["errors"] = [float(f"{error:.7g}") for error in errors.tolist()]
    return figure
