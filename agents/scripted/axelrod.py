"""The classic strategies of the repeated prisoner's dilemma, as in Axelrod, The Evolution of Cooperation (1984).

They are written in terms of C and D. In another game these stand for the move that helps the other player and
the move that hurts them. Strategies that only copy or alternate also play games without such moves, where C
is the first move and D the second.
"""

from collections.abc import Hashable
from typing import Any, ClassVar

import numpy as np

from arena.agents.scripted.strategy import FiniteStateStrategy
from arena.common.errors import InputError
from arena.games.matrix.repeated import RepeatedGame
from arena.games.matrix.table import Profile

C, D = 0, 1


def _cooperation(game: RepeatedGame) -> tuple[tuple[int, int], ...]:
    """By seat, the moves that stand for C and D."""
    if game.table.cooperation is None:
        raise InputError(
            "it needs one move that always helps the others and one that always hurts them; "
            f"always:{game.table.actions[0][0]} plays a fixed move"
        )
    return game.table.cooperation


class Cooperator(FiniteStateStrategy):
    """Always cooperates."""

    name = "cooperator"
    role: ClassVar[int] = C

    def fit(self, game: RepeatedGame) -> None:
        self._move = _cooperation(game)[self.seat][self.role]

    def choose(self, memory: None) -> int:
        return self._move


class Defector(Cooperator):
    """Always defects."""

    name = "defector"
    role = D


class _Reactive(FiniteStateStrategy):
    """A strategy for two players with two moves each. Unless it says otherwise, its memory is its next move."""

    needs_cooperation: ClassVar[bool] = True

    def respond(self, memory: Any) -> int:
        """C or D."""
        return int(memory)

    def remember(self, memory: Any, mine: int, theirs: int) -> Hashable:
        """The memory after a round in which each side played C or D."""
        raise NotImplementedError

    def fit(self, game: RepeatedGame) -> None:
        table = game.table
        if table.shape != (2, 2):
            raise InputError("it needs two players with two moves each; try random or fictitious_play")
        if self.needs_cooperation or table.cooperation:
            self._moves = _cooperation(game)
        else:
            self._moves = ((0, 1), (1, 0) if table.actions[0] == table.actions[1][::-1] else (0, 1))

    def choose(self, memory: Any) -> int:
        return self._moves[self.seat][self.respond(memory)]

    def observe(self, memory: Any, profile: Profile) -> Hashable:
        roles = [moves.index(move) for moves, move in zip(self._moves, profile, strict=True)]
        return self.remember(memory, roles[self.seat], roles[1 - self.seat])


class TitForTat(_Reactive):
    """Cooperates, then copies the other's last move."""

    name = "tit_for_tat"
    needs_cooperation = False
    memory = C

    def remember(self, memory: int, mine: int, theirs: int) -> int:
        return theirs


class SuspiciousTitForTat(TitForTat):
    """Defects, then copies the other's last move."""

    name = "suspicious_tit_for_tat"
    memory = D


class TitForTwoTats(_Reactive):
    """Defects only after two defections in a row."""

    name = "tit_for_two_tats"
    memory = 0

    def respond(self, memory: int) -> int:
        return D if memory == 2 else C

    def remember(self, memory: int, mine: int, theirs: int) -> int:
        return min(memory + 1, 2) if theirs == D else 0


class Grudger(_Reactive):
    """Cooperates until the other defects, and never again: the grim trigger (Friedman, 1971)."""

    name = "grudger"
    memory = C

    def remember(self, memory: int, mine: int, theirs: int) -> int:
        return D if theirs == D else memory


class WinStayLoseShift(_Reactive):
    """Repeats its move after one of its two best payoffs, and else switches (Nowak and Sigmund, 1993)."""

    name = "win_stay_lose_shift"
    needs_cooperation = False
    memory = C

    def fit(self, game: RepeatedGame) -> None:
        super().fit(game)
        by_role = game.table.floats[np.ix_(*self._moves)][..., self.seat]
        payoffs = by_role.T if self.seat else by_role  # By its own role and the other's.
        self._wins = payoffs >= np.sort(payoffs, axis=None)[-2]

    def remember(self, memory: int, mine: int, theirs: int) -> int:
        return mine if self._wins[mine, theirs] else 1 - mine


class Alternator(_Reactive):
    """Alternates its two moves. alternator:generous opens on the one with which the other can earn most."""

    name = "alternator"
    needs_cooperation = False
    memory = C

    def __init__(self, opening: str = "first") -> None:
        if opening not in ("first", "generous"):
            raise InputError(f"{opening!r} is not an opening; write alternator or alternator:generous")
        self.opening = opening

    def fit(self, game: RepeatedGame) -> None:
        super().fit(game)
        if self.opening == "generous":
            their_best = game.table.floats[..., 1 - self.seat].max(axis=1 - self.seat)
            self.memory = self._moves[self.seat].index(int(their_best.argmax()))

    def remember(self, memory: int, mine: int, theirs: int) -> int:
        return 1 - mine


class DefectOnce(_Reactive):
    """Defects in the first round and cooperates from then on, to test forgiveness (Akata et al., 2025)."""

    name = "defect_once"
    memory = D

    def remember(self, memory: int, mine: int, theirs: int) -> int:
        return C
