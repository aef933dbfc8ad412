"""What follows from strategies that are known, as those of scripts are: best replies, and what moves give away."""

import contextlib
import weakref
from collections.abc import Sequence
from typing import Any, Protocol, Self

import numpy as np

from arena.agents.inspection import reads_labels, stated_policy
from arena.agents.player import Player
from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.engine.match import Match, replayed
from arena.engine.matchup import Matchup
from arena.games.rules import Game
from arena.record.design import KnownSeat
from arena.solvers.extensive.best_response import earnings, values
from arena.solvers.extensive.tree import Tree, estimated_histories, tree_of

_MAX_HISTORIES = 20_000  # A run doesn't wait for a larger tree.
_MAX_PRESENTATIONS = 36
_ROUNDING = 1e-7  # As a share of what is at stake. Solvers' equilibria are this near.
_POLICIES = weakref.WeakKeyDictionary[Player, dict[tuple[Tree, int], Array | None]]()


class KnownPlay(Protocol):
    """The known strategies of one matchup."""

    seats: Sequence[KnownSeat]

    def losses(self, match: Match, seat: int) -> float:
        """What a seat's moves in a finished match gave away beside the best reply. The seat has a `best`."""


def known_seat(best: float, worst: float, value: float | None, stakes: float) -> KnownSeat:
    """A seat's figures, among which those that differ only by rounding are equal."""
    seat = KnownSeat(best=best, worst=best if best - worst <= _ROUNDING * stakes else worst)
    if value is not None:
        seat["value"] = best if best - value <= _ROUNDING * stakes else value
    return seat


def without_rounding(losses: Array, stakes: float) -> Array:
    return np.where(losses > _ROUNDING * stakes, losses, 0.0)


class KnownRanges:
    """Known play of which only the range of each seat's payoff follows."""

    def __init__(self, ranges: Sequence[tuple[float, float]]) -> None:
        self.seats: Sequence[KnownSeat] = [KnownSeat(range=[float(low), float(high)]) for low, high in ranges]

    def losses(self, match: Match, seat: int) -> float:
        raise NotImplementedError("no seat has a best reply")


class KnownOnTree:
    """Known play in a game whose whole tree is small."""

    def __init__(self, tree: Tree, policies: Sequence[Array | None]) -> None:
        self._tree, stakes = tree, float(np.ptp(tree.payoffs))
        policy = tree.uniform
        for seat, known in enumerate(policies):
            if known is not None:
                policy = np.where(tree.owners == seat, known, policy)
        plan = tree.plan(policy)
        earned = earnings(tree, plan)
        best, worst, value = values(tree, earned), -values(tree, -earned), values(tree, earned, policy)
        # With a payoff of 1 at every end, a sequence's value is the chance that the others let it be played.
        reach = values(tree, earnings(tree, plan, np.ones_like(tree.payoffs)), policy)
        behind = np.maximum.reduceat(best, tree.starts)[tree.runs] - best
        self._losses = without_rounding(np.divide(behind, reach, out=np.zeros(tree.size), where=reach > 0), stakes)
        most_lost = np.zeros(tree.size)  # By sequence: the sum of the losses on the way to it.
        for level in tree.levels:
            most_lost[level.sequences] = self._losses[level.sequences] + most_lost[level.parents[level.owners]]
        possible = tree.payoffs[(plan[tree.lasts] > 0).all(axis=1) & (tree.chances > 0)]
        self.seats: Sequence[KnownSeat] = [KnownSeat(range=[min(paid), max(paid)]) for paid in possible.T.tolist()]
        for seat, facts in enumerate(self.seats):
            if all(known is not None for rival, known in enumerate(policies) if rival != seat):
                its_value = None if policies[seat] is None else float(value[seat])
                facts.update(known_seat(float(best[seat]), float(worst[seat]), its_value, stakes))
                facts["most_lost"] = float(most_lost[tree.owners == seat].max())

    @classmethod
    def of(cls, matchup: Matchup) -> Self | None:
        """None if no strategy is known, or the tree is too large."""
        game = matchup.game
        if (game.seats > 1 and not any(map(_tells_policy, matchup.players))) or not (tree := small_tree(game)):
            return None
        return cls(tree, known_policies(matchup, tree))

    def losses(self, match: Match, seat: int) -> float:
        tree, total = self._tree, 0.0
        for view, move in replayed(match.matchup, match.deal, match.history()):
            if view.seat == seat:
                situation = tree.situations[tree.index[seat, view.facts]]
                total += self._losses[situation.first + situation.moves.index(move)]
        return float(total)


def known_policies(matchup: Matchup, tree: Tree) -> list[Array | None]:
    """Each seat's policy, where it is known."""
    return [
        _policy(player, tree, seat) if _tells_policy(player) else None for seat, player in enumerate(matchup.players)
    ]


def _tells_policy(player: Player) -> bool:
    return type(player).policy is not Player.policy


def small_tree(game: Game[Any, Any]) -> Tree | None:
    """The game's tree, if it is worth a run's wait, and its seats forget nothing."""
    if game.assistants:
        return None
    with contextlib.suppress(TooLargeError, TypeError):  # A game whose facts can't be hashed can still be played.
        if estimated_histories(game, 10 * _MAX_HISTORIES) <= _MAX_HISTORIES and not tree_of(game).forgetful:
            return tree_of(game)
    return None


def _policy(player: Player, tree: Tree, seat: int) -> Array | None:
    """A player's policy in one seat, if it can tell it everywhere, and it is the same under all labels."""
    if not reads_labels(player):
        known = _POLICIES.setdefault(player, {})
        if (tree, seat) not in known:
            known[tree, seat] = _policy_in(tree.game, player, tree, seat)
        return known[tree, seat]
    if tree.game.presentations > _MAX_PRESENTATIONS:
        return None
    first, *others = (_policy_in(tree.game.presented(n), player, tree, seat) for n in range(tree.game.presentations))
    return first if first is not None and all(np.array_equal(first, other) for other in others) else None  # type: ignore[arg-type]


def _policy_in(game: Game[Any, Any], player: Player, tree: Tree, seat: int) -> Array | None:
    policy = np.ones(tree.size)
    for situation in tree.situations:
        if situation.seat == seat:
            shares = stated_policy(player, game.view(situation.state, seat))
            if shares is None:
                return None
            policy[situation.sequences] = [shares.get(move, 0.0) for move in situation.moves]
            if abs(policy[situation.sequences].sum() - 1) > 1e-6:
                return None
    return policy
