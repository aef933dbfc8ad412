"""The luck in a game whose tree is small, by AIVAT (Burch, Schmid, Moravčík, Morrill and Bowling, 2018).

Each history has a value: what the seats would get from there if those of unknown strategy went on as in earlier deals.
A match's payoff is then the value of the start, plus what those seats' moves changed, plus luck. A move whose
probabilities are recorded counts by those. Where only one seat's strategy is unknown, its move is also judged over all
that it couldn't see, such as a rival's cards.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.plugins.luck import LuckModel, Terms, recorded_shares, shrunk
from arena.record.history import History, Move, draws_of
from arena.solvers.extensive.histories import histories_of
from arena.solvers.extensive.tree import CHANCE, END, Tree


class _Valuation(NamedTuple):
    """What each seat can expect, under one guess at the unknown strategies."""

    values: Array  # By history and seat.
    changes: Array  # Likewise: what the move that leads there adds.


class TreeLuck(LuckModel):
    """`policies` has each seat's, where it is known."""

    def __init__(self, tree: Tree, policies: Sequence[Array | None]) -> None:
        self._tree, self._histories = tree, histories_of(tree)
        self._unknown = [seat for seat, policy in enumerate(policies) if policy is None]
        self._is_unknown = np.isin(tree.owners, self._unknown)  # By sequence.
        self._known = np.ones(tree.size)
        for seat, policy in enumerate(policies):
            if policy is not None:
                self._known = np.where(tree.owners == seat, policy, self._known)
        # By sequence: a number that the same move has wherever a seat is offered the same moves.
        kinds: dict[tuple[object, ...], int] = {}
        offers = [(move, *situation.moves) for situation in tree.situations for move in situation.moves]
        self._kinds = np.array([0] * tree.seats + [kinds.setdefault(offer, 1 + len(kinds)) for offer in offers])
        self._noted: dict[int, Array] = {}  # By presentation: how often each sequence's move has been made.
        self._fitted: dict[int, Array] = {}  # The same, as of the last fit.
        self._valuations: dict[int, _Valuation] = {}

    def fit(self) -> None:
        self._fitted = {presentation: counts.copy() for presentation, counts in self._noted.items()}
        self._valuations.clear()

    def terms(self, deal: int, history: History) -> Terms | None:
        tree, presentation = self._tree, deal % self._tree.game.presentations
        try:
            path = [*self._path(history)]
        except ValueError:  # A user's outcomes of chance may have no equality.
            return None
        if presentation not in self._valuations:
            self._valuations[presentation] = self._valuation(presentation)
        values, changes = self._valuations[presentation]
        noted = self._noted.setdefault(presentation, np.zeros(tree.size))
        luck = values[path[-1][1] if path else 0] - values[0]
        for index, child, move in path:
            if move and move["seat"] in self._unknown:
                node = tree.nodes[index]
                situation = tree.situations[node.kind]
                shares = recorded_shares(move, situation.labels) if "probabilities" in move else None
                if shares is None:
                    shares = np.arange(len(node.children)) == child - node.children.start
                luck = luck - shares @ changes[node.children.start : node.children.stop]
                noted[situation.sequences] += shares
        return {"payoff": luck[:, None]}

    def _path(self, history: History) -> Iterator[tuple[int, int, Move | None]]:
        """Each step of a match: the history before it, the one after it, and the move unless it is a draw."""
        draws, moves, index = draws_of(history)[::-1], history["moves"][::-1], 0
        while (node := self._tree.nodes[index]).kind != END and (draws if node.kind == CHANCE else moves):
            if node.kind == CHANCE:
                move, number = None, node.moves.index(_with_tuples(draws.pop()))
            else:
                move = moves.pop()
                number = self._tree.situations[node.kind].moves.index(_with_tuples(move["action"]))
            yield index, node.children[number], move
            index = node.children[number]

    def _valuation(self, presentation: int) -> _Valuation:
        histories = self._histories
        policy = np.where(self._is_unknown, self._guess(presentation), self._known)
        values = histories.values(histories.steps(policy), histories.payoffs)
        changes = values - values[histories.parents]
        if len(self._unknown) == 1:
            beliefs = histories.reach(histories.steps(self._known))
            totals = np.maximum(np.bincount(histories.sequences, beliefs, self._tree.size), 1e-300)
            means = [
                np.bincount(histories.sequences, beliefs * change, self._tree.size) / totals for change in changes.T
            ]
            changes = np.column_stack(means)[histories.sequences]
        return _Valuation(values, changes)

    def _guess(self, presentation: int) -> Array:
        """A policy from the moves under one presentation; where they are few, under all; else in like situations."""
        tree, none = self._tree, np.zeros(self._tree.size)
        own, everywhere = self._fitted.get(presentation, none), sum(self._fitted.values(), none)

        def habit(counts: Array, prior: Array) -> Array:
            alike = np.bincount(self._kinds, counts)[self._kinds]
            return shrunk(alike, tree.totals(alike), prior)

        usual = habit(everywhere, tree.uniform)
        pooled = shrunk(everywhere, tree.totals(everywhere), usual)
        return shrunk(own, tree.totals(own), tree.policy(pooled * habit(own, usual) / usual))


def _with_tuples(value: Any) -> Any:
    """A value from JSON, as the rules have it."""
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
