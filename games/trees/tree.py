"""The game of a tree file."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, JsonValue, field_serializer, model_validator

from arena.common.errors import InputError
from arena.games.luck import Luck
from arena.games.matrix.repeated import Label
from arena.games.matrix.table import MAX_SEATS
from arena.games.moves import Choice, MoveKind
from arena.games.rules import Chance, Game, Turn, Words
from arena.games.text import quoted, series
from arena.games.trees.nodes import CHANCE, END, Node, distinct, from_nested


class TreeFacts(NamedTuple):
    """A seat's facts: the information set in which it has to move, if it has to."""

    seat: int
    situation: str | None
    over: bool


class TreeGame(Game[int, TreeFacts]):
    """Any finite game with chance and hidden information. A state is a node's index, and the whole tree is public."""

    name: Label = "tree"
    players: tuple[Label, ...] = Field(("Player 1", "Player 2"), min_length=1, max_length=MAX_SEATS)
    tree: Any  # Nested, or a list of `Node`s that have been checked.

    _by_presentation = ("_choices", "_rules")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if distinct(self.players) != self.players:
            raise InputError("players must have names that differ")
        if all(node.seat < 0 for node in self.nodes):
            raise InputError("the tree has no node at which a player moves")
        return self

    @functools.cached_property
    def nodes(self) -> list[Node]:
        flat = isinstance(self.tree, list) and all(isinstance(row, list | tuple) for row in self.tree)
        if not flat or not all(len(row) == len(Node._fields) and isinstance(row[0], int) for row in self.tree):
            return from_nested(self.tree, self.players)
        return [Node(seat, situation, tuple(moves), tuple(values)) for seat, situation, moves, values in self.tree]

    @field_serializer("tree")
    def _flat(self, tree: Any) -> list[Any]:
        return [[node.seat, node.situation, [*node.moves], [*node.values]] for node in self.nodes]

    @functools.cached_property
    def _children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.nodes]
        waiting: list[int] = []  # A parent for each child that is still to come.
        for at, node in enumerate(self.nodes):
            if at:
                children[waiting.pop()].append(at)
            waiting += [at] * len(node.moves)
        return children

    @functools.cached_property
    def _values(self) -> list[tuple[float, ...]]:
        return [tuple(float(Fraction(value)) for value in node.values) for node in self.nodes]

    @functools.cached_property
    def _situations(self) -> dict[tuple[int, str], list[int]]:
        members: dict[tuple[int, str], list[int]] = {}
        for at, node in enumerate(self.nodes):
            if node.seat >= 0:
                members.setdefault((node.seat, node.situation), []).append(at)
        return members

    @functools.cached_property
    def _ends(self) -> list[tuple[float, ...]]:
        return [payoffs for node, payoffs in zip(self.nodes, self._values, strict=True) if node.seat == END]

    @functools.cached_property
    def _labels(self) -> list[tuple[str, ...]]:
        moves = ([move for node in self.nodes if node.seat == at for move in node.moves] for at in range(self.seats))
        return [tuple(dict.fromkeys(labels)) or ("none",) for labels in moves]

    @functools.cached_property
    def _choices(self) -> dict[tuple[int, str], Choice]:
        indices = [{label: at for at, label in enumerate(labels)} for labels in self._labels]
        return {
            (seat, name): Choice(self._labels[seat], (), [indices[seat][move] for move in self._ordered(first)])
            for (seat, name), (first, *_) in self._situations.items()
        }

    def _ordered(self, at: int) -> Sequence[str]:
        return self.nodes[at].moves[:: -1 if self.presentation else 1]

    @property
    def title(self) -> str:
        return self.name

    @property
    def seats(self) -> int:
        return len(self.players)

    @property
    def player_names(self) -> Sequence[str] | None:
        return self.players if "players" in self.model_fields_set else None

    @functools.cached_property
    def bounds(self) -> tuple[float, float]:
        return min(map(min, self._ends)), max(map(max, self._ends))

    @functools.cached_property
    def constant_sum(self) -> float | None:
        sums = {sum(map(Fraction, node.values)) for node in self.nodes if node.seat == END}
        return float(sums.pop()) if len(sums) == 1 else None

    @property
    def presentations(self) -> int:
        return 2

    def kinds(self, seat: int) -> Mapping[str, MoveKind]:
        return {"move": Choice(self._labels[seat])}

    def start(self) -> int:
        return 0

    def turn(self, state: int) -> Turn:
        node = self.nodes[state]
        if node.seat == CHANCE:
            return Chance("node", list(zip(node.moves, self._values[state], strict=True)), state)
        return {} if node.seat == END else {node.seat: self._choices[node.seat, node.situation]}

    def after(self, state: int, moves: Any) -> int:
        node = self.nodes[state]
        label = moves if node.seat == CHANCE else self._labels[node.seat][moves[node.seat]]
        return self._children[state][node.moves.index(label)]

    def payoffs(self, state: int) -> Sequence[float]:
        return self._values[state] if self.nodes[state].seat == END else (0.0,) * self.seats

    def exact_payoffs(self, state: int) -> Sequence[Fraction]:
        node = self.nodes[state]
        return [*map(Fraction, node.values)] if node.seat == END else [Fraction()] * self.seats

    def exact_odds(self, state: int) -> Sequence[Fraction]:
        return [*map(Fraction, self.nodes[state].values)]

    def forfeit(self, state: int, seats: Sequence[int]) -> Sequence[float]:
        """The end that is worst for whoever gave up, and of those the best for the others."""
        return min(self._ends, key=lambda payoffs: (payoffs[seats[0]], -sum(payoffs)))

    def facts(self, state: int, seat: int) -> TreeFacts:
        node = self.nodes[state]
        return TreeFacts(seat, node.situation if node.seat == seat else None, node.seat == END)

    def words(self, facts: TreeFacts) -> Words:
        if facts.seat not in self._rules:
            self._rules[facts.seat] = "\n".join(self._outline(facts.seat))
        if facts.situation is None:
            return Words(self._rules[facts.seat], (), "The game is over." if facts.over else "")
        return Words(self._rules[facts.seat], (), f"You are in the situation {quoted(facts.situation)}. Your choice?")

    @functools.cached_property
    def _rules(self) -> dict[int, str]:
        return {}

    def _outline(self, seat: int) -> Iterator[str]:
        yield (
            f"You are {quoted(self.players[seat])} in a game. Below, each line gives a move and what follows it, "
            "and is indented under the line that leads to it. A player who has to choose knows only the name of the "
            "situation: where several lines have the same name, the player can't tell which of them has been reached."
        )
        names = ["you" if other == seat else quoted(name) for other, name in enumerate(self.players)]

        def does(mover: int, verb: str) -> str:
            return f"{names[mover]} {verb}" if mover == seat else f"{names[mover]} {verb}s"

        stack = [(0, 0, "First")]
        while stack:
            at, depth, lead = stack.pop()
            node, leads = self.nodes[at], {move: quoted(move) for move in self.nodes[at].moves}
            if node.seat == END:
                text = series("and", [f"{does(payee, 'get')} {paid}" for payee, paid in enumerate(node.values)])
            elif node.seat == CHANCE:
                text = "chance decides"
                for move, odds in zip(node.moves, node.values, strict=True):
                    leads[move] += f" (probability {odds})"
            else:
                text = f"{does(node.seat, 'choose')} in the situation {quoted(node.situation)}"
            yield f"{'  ' * depth}{lead}: {text}."
            below = dict(zip(node.moves, self._children[at], strict=True))
            stack += [(below[move], depth + 1, leads[move]) for move in reversed(self._ordered(at))]
        yield "Your aim is to get as much as you can."

    def caption(self, facts: TreeFacts) -> str:
        situation = facts.situation or ""
        return situation if situation.startswith(("after ", "at the start")) else f"in {quoted(situation)}"

    def tensor(self, facts: TreeFacts) -> NDArray[np.float32]:
        """Whether it is over, and then the situation, one-hot."""
        return np.array([facts.over, *(situation == facts[:2] for situation in self._situations)], np.float32)

    def sample(self, facts: TreeFacts, luck: Luck) -> int:
        if facts.situation is not None:
            return luck.choice(self._situations[facts.seat, facts.situation])
        return luck.choice([at for at in range(len(self.nodes)) if self.facts(at, facts.seat) == facts])

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        def entry(fight: int) -> JsonValue:
            answer: JsonValue = {"Fight": [fight, -1], "Share": ["1/2", 1]}
            return {"player": 1, "moves": {"Out": [0, 2], "In": {"player": 2, "situation": "entered", "moves": answer}}}

        return [{"tree": {"chance": {"W": "1/3", "S": "2/3"}, "moves": {"W": entry(0), "S": entry(1)}}}]
