"""A game's measures for `evaluate=exact`, which takes their expectations over all the ways in which a match can end."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from arena.agents.player import Decision
from arena.common.arrays import Array
from arena.engine.match import Match, no_calls, recorded
from arena.engine.matchup import Matchup
from arena.games.rules import Chance
from arena.record.exact import DRAWS, Figure
from arena.solvers.extensive.histories import PlayedOut
from arena.stats.estimates import Clusters, Scale, Tally
from arena.stats.samples import Sample

Observe = Callable[[Match], Mapping[str, Any]]  # From a finished match to its measures.


class Expectation(NamedTuple):
    """A figure under each order of the labels."""

    means: Array  # By order, and then along the figure's own axis.
    errors: Array  # By order and draw, and then likewise. There are no draws unless a policy was sampled.
    unseen: Array  # By order: the probability that a match meets a move that wasn't seen.


class ExactMeasures:
    """By default, those that a study observes as a match ends. `observe` is None if there are none."""

    of_models: ClassVar[Sequence[str]] = ()  # The measures that only a model's seat has.
    sources: ClassVar[Sequence[str]] = ()  # The figures that are not stored, but that `derived` takes.

    def __init__(self, observe: Observe | None) -> None:
        self._observe = observe

    def at_ends(self, endings: Sequence[PlayedOut], matchup: Matchup, order: int) -> dict[str, Array]:
        """Each measure by end; and then by seat, if each has its own. NaN is no value."""
        if self._observe is None:
            return {}
        match = Match(matchup, order, no_calls)
        observed = [self._observe(_ended(match, ending)) for ending in endings]
        blanks = {
            name: [None] * len(value) if isinstance(value, list) else None
            for measures in observed
            for name, value in measures.items()
            if value is not None
        }
        return {
            name: np.array([blank if measures.get(name) is None else measures[name] for measures in observed], float)
            for name, blank in blanks.items()
        }

    def without_tree(self, matchup: Matchup) -> dict[str, Array] | None:
        """The expected `payoff` and measures of a matchup of scripts, if they can be had without listing its ends."""
        return None

    def derived(self, sources: Mapping[str, Expectation]) -> dict[str, Figure | list[Figure]]:
        """Further figures of a pairing: of whole matches, or by seat."""
        return {}


def _ended(match: Match, ending: PlayedOut) -> Match:
    """The same match, as if it had come to this end."""
    game, match.moves = match.game, []
    for step, (state, moves) in enumerate(ending.turns):
        asked = game.turn(state)
        assert not isinstance(asked, Chance)
        match.moves += [
            recorded(step, game.round(state), seat, asked[seat], Decision(moves[seat], "policy")) for seat in moves
        ]
    match.environment.position, match.environment.asked, match.step = ending.state, {}, len(ending.turns)
    return match


def sample_of(figure: Figure) -> Sample:
    """A figure in the form in which measures are pooled and compared.

    Its draws stand in for deals, as the pseudo-values of a jackknife do: they are spread out so that the standard error
    of their mean is that of the figure.
    """
    errors = np.array(figure.get("errors", np.zeros(DRAWS)))
    values, weights = (
        figure["mean"] + np.sqrt(DRAWS) * (errors - errors.mean()),
        np.full(DRAWS, figure.get("share", 1.0)),
    )

    def tally(shift: float) -> Tally:
        return Tally.of_sums(Clusters(DRAWS), (values + shift) * weights, weights)

    seen, scale = tally(0), Scale(figure["mean"] - float(errors.std()), figure["mean"] + float(errors.std()))
    if "below" in figure:
        return Sample(seen, tally(-figure["below"]), tally(figure["above"]), scale)
    return Sample.of(seen, scale)
