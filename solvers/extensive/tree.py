"""A game's tree, walked once from its rules."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy

from arena.common.errors import InputError, TooLargeError
from arena.common.memory import seldom_collecting
from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.rules import Chance, Game, checked_payoffs
from arena.games.text import quoted
from arena.games.trees.nodes import CHANCE as CHANCE
from arena.games.trees.nodes import END as END
from arena.solvers.extensive.sequences import InformationSet, Sequences

MAX_HISTORIES = 500_000
_ASTRONOMICAL = 1e30

Pruning = Callable[
    [Any, int, list[Any]], list[Any]
]  # From a state, a seat and its legal moves, to those that are kept.


class HistoryNode(NamedTuple):
    """One history of a tree: a seat's decision, a draw of chance, or an end."""

    kind: int  # A situation's index, CHANCE or END.
    children: range
    moves: Sequence[Any] = ()  # Chance's.
    values: Sequence[float] = ()  # Chance's probabilities, or the payoffs.


class Tree(Sequences):
    """Every history of a game; or with a `pruning`, those that its moves lead to. Raises TooLargeError past `most`.

    Seats that move at once are put in order, each unaware of the others' moves. Children come after their parent.
    """

    def __init__(self, game: Game[Any, Any], pruning: Pruning | None = None, most: int = MAX_HISTORIES) -> None:
        super().__init__(game)
        self._pruning, self._most = pruning, most
        self.nodes: list[HistoryNode] = [HistoryNode(END, range(0))]
        self.forgetful: InformationSet | None = None  # One that shows a lack of perfect recall.
        with seldom_collecting():
            self._walk(game)

    def _walk(self, game: Game[Any, Any]) -> None:
        nodes, leaves = self.nodes, []
        stack: list[Any] = [(0, game.start(), None, {}, 1.0, tuple(range(self.seats)))]
        while stack:
            index, state, turn, made, chance, last = stack.pop()
            turn, first = turn or game.turn(state), len(nodes)
            below: list[Any] = []
            if isinstance(turn, Chance):
                if callable(turn.outcomes):
                    raise TooLargeError(f"{game.title} is infinite: the outcomes of {turn.purpose!r} can't be listed")
                outcomes, odds = turn.listed()
                nodes[index] = HistoryNode(CHANCE, range(first, first + len(outcomes)), outcomes, odds)
                for child, (move, share) in enumerate(turn.outcomes, first):
                    below.append((child, game.after(state, move), None, {}, chance * share, last))
            elif turn:
                seat = [*turn][len(made)]
                kind = self._situation(game, state, seat, turn[seat], last[seat])
                situation, final = self.situations[kind], len(made) + 1 == len(turn)
                situation.nodes.append(index)
                nodes[index] = HistoryNode(kind, range(first, first + len(situation.moves)))
                for number, move in enumerate(situation.moves):
                    moves = {**made, seat: move}
                    lasts_after = (*last[:seat], situation.first + number, *last[seat + 1 :])
                    place = (game.after(state, moves), None, {}) if final else (state, turn, moves)
                    below.append((first + number, *place, chance, lasts_after))
            else:
                nodes[index] = HistoryNode(END, range(0), (), checked_payoffs(game, state))
                leaves.append((chance, last, nodes[index].values))
            nodes += [nodes[index]] * len(below)  # Each is replaced when its turn comes.
            stack += reversed(below)
            if len(nodes) > self._most:
                raise TooLargeError(f"{game.title} has more than {self._most:,} histories, which is the limit")
        # By end: its probability as far as chance goes, each seat's last sequence, and the payoffs.
        chances, lasts, payoffs = zip(*leaves, strict=True)
        self.chances, self.lasts, self.payoffs = np.array(chances), np.array(lasts), np.array(payoffs, float)

    def _situation(self, game: Game[Any, Any], state: Any, seat: int, asked: MoveKind, parent: int) -> int:
        facts = game.facts(state, seat)
        index = self.index.setdefault((seat, facts), len(self.situations))
        if index == len(self.situations):
            if asked.options is None:
                raise TooLargeError(f"{game.title} has moves that are too many to list")
            moves = sorted(asked.options)
            moves = self._pruning(state, seat, moves) if self._pruning else moves
            self.situations.append(InformationSet(game, seat, facts, state, asked, moves, self.size, parent, []))
            self.size += len(moves)
        elif self.situations[index].parent != parent:
            self.forgetful = self.situations[index]
        return index

    def __deepcopy__(self, memo: object) -> "Tree":
        return self

    def called(self, seat: int) -> str:
        """A seat as an error names it."""
        return quoted(names[seat]) if (names := self.game.player_names) else f"seat {seat}"

    def require_recall(self, what: str, advice: str = "") -> None:
        """Refuse a tree without perfect recall. `what` names the work that needs it, and `advice` ends the message."""
        if lost := self.forgetful:
            raise InputError(
                f"{what} needs perfect recall, but {lost.caption}, {self.called(lost.seat)} has forgotten what it did "
                f"or knew before{advice}"
            )

    @functools.cached_property
    def ends_to_sequences(self) -> list[Any]:
        """For each seat, the sparse matrix that has a 1 where a sequence is the seat's last on the way to an end."""
        ends = len(self.lasts)
        ones, columns = np.ones(ends), np.arange(ends + 1)
        return [scipy.sparse.csc_array((ones, last, columns), (self.size, ends)) for last in self.lasts.T]

    @property
    def is_constant_sum(self) -> bool:
        return self.seats == 2 and bool(np.ptp(self.payoffs.sum(axis=1)) <= 1e-12 * np.abs(self.payoffs).max())

    @property
    def has_perfect_information(self) -> bool:
        return all(len(situation.nodes) == 1 for situation in self.situations)


@functools.lru_cache(maxsize=64)
def tree_of(game: Game[Any, Any]) -> Tree:
    """The tree, which a game's presentations share. Raises TooLargeError, at once if it is far past the limit."""
    if (size := estimated_histories(game)) > 4 * MAX_HISTORIES:
        raise TooLargeError(f"{game.title} has {in_words(size)}, and the limit is {MAX_HISTORIES:,}")
    return Tree(game.presented(0))


@functools.lru_cache(maxsize=64)
def estimated_histories(game: Game[Any, Any], most: float = _ASTRONOMICAL, pruning: Pruning | None = None) -> float:
    """A tree's size by Knuth's (1975) estimate from random descents, which is exact where the tree is regular.

    It stops, and returns `most`, as soon as one descent suggests more than that.
    """
    totals = []
    listed: dict[Any, Any]  # The options by seat, or chance's under None.
    for descent in range(32):
        state, luck = game.start(), Luck(descent)
        width = total = 1.0
        while turn := game.turn(state):
            if isinstance(turn, Chance):
                listed = {None: None if callable(turn.outcomes) else [move for move, _ in turn.outcomes]}
            else:
                listed = {seat: kind.options for seat, kind in turn.items()}
            if None in listed.values():
                return math.inf
            if pruning and not isinstance(turn, Chance):
                listed = {seat: pruning(state, seat, sorted(options)) for seat, options in listed.items()}
            for step in itertools.accumulate(map(len, listed.values()), lambda a, b: a * b):
                total += width * step
            width *= step
            if total > most:
                return most
            moves = {seat: luck.choice(options) for seat, options in listed.items()}
            state = game.after(state, moves.get(None, moves))
        totals.append(total)
    return sum(totals) / len(totals)


def in_words(histories: float) -> str:
    if histories == math.inf:
        return "more histories than can be listed, as its moves or draws have no list"
    size = f"{float(f'{histories:.2g}'):,.0f}" if histories < 1e12 else f"{histories:.0e}"
    return f"{'over' if histories >= _ASTRONOMICAL else 'about'} {size} histories"
