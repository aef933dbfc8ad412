"""A game tree as a flat list of nodes, each before its children, and the checks that every source of one shares."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from arena.common.errors import InputError, TooLargeError, brief, line_of, unknown
from arena.common.numbers import number, read_number
from arena.games.labels import label_key

MAX_NODES = 200_000
CHANCE, END = -1, -2
_ROUNDING = Fraction(1, 10**5)  # How far from 1 probabilities that were written as decimals may add up.


class Node(NamedTuple):
    """A decision, a turn of chance or an end."""

    seat: int  # Or CHANCE or END.
    situation: str  # The name of its information set: a seat can't tell apart nodes that share it.
    moves: tuple[str, ...]
    values: tuple[str, ...]  # Chance's probabilities, or the payoffs at an end, as exact text.


class Nodes:
    """A tree under construction, which checks each node as it is added. `where` names that node in errors."""

    def __init__(self, seats: int) -> None:
        self.nodes: list[Node] = []
        self._seats = seats
        self._moves: dict[tuple[int, str], tuple[str, ...]] = {}

    def end(self, payoffs: Sequence[Any], where: str) -> None:
        if len(payoffs) != self._seats:
            raise InputError(f"{where} has {len(payoffs)} payoffs, but the game has {self._seats} players")
        values = tuple(number(read_number(payoff, f"{where}: a payoff")) for payoff in payoffs)
        self._add(Node(END, "", (), values), where)

    def chance(self, moves: Sequence[str], odds: Sequence[Any], where: str) -> None:
        shares = [read_number(share, f"{where}: a probability") for share in odds]
        total = sum(shares, Fraction())
        if abs(total - 1) > _ROUNDING or min(shares) < 0:
            raise InputError(
                f"{where} has the probabilities {', '.join(map(number, shares))}; they must not be negative, "
                "and must add up to 1 (write a third as 1/3)"
            )
        self._add(Node(CHANCE, "", distinct(moves), tuple(number(share / total) for share in shares)), where)

    def decision(self, seat: int, situation: str, moves: Sequence[str], where: str) -> tuple[str, ...]:
        """Add a decision, and return its moves in the order in which the situation first listed them."""
        labels = distinct(moves)
        first = self._moves.setdefault((seat, situation), labels)
        if sorted(first) != sorted(labels):
            raise InputError(
                f"{where} has the moves {brief(list(labels))}, but its situation {situation!r} "
                f"had {brief(list(first))}; a player could tell the two apart"
            )
        self._add(Node(seat, situation, first, ()), where)
        return first

    def _add(self, node: Node, where: str) -> None:
        if node.seat != END and not node.moves:
            raise InputError(f"{where} has no moves")
        check_nodes(len(self.nodes) + 1)
        self.nodes.append(node)


def check_nodes(count: int) -> None:
    if count > MAX_NODES:
        raise TooLargeError(
            f"the tree is too large: the limit is {MAX_NODES:,} nodes; written as a subclass of arena.Game, "
            "a larger game can be played and audited"
        )


def distinct(labels: Sequence[str]) -> tuple[str, ...]:
    """Labels that a reader can tell apart. Those that are blank or repeated get their number."""
    counts = Counter(map(label_key, labels))
    mended = tuple(
        label.strip() if label_key(label) and counts[label_key(label)] == 1 else f"{label.strip()} {at}".strip()
        for at, label in enumerate(labels, start=1)
    )
    unique = len(set(map(label_key, mended))) == len(mended)
    return mended if unique else tuple(f"{at}. {label}".strip() for at, label in enumerate(labels, start=1))


class _WrittenNode(NamedTuple):
    """A node as a game file holds it."""

    payoffs: Sequence[Any] | None = None
    chance: Mapping[Any, Any] | None = None
    moves: Mapping[Any, Any] = {}
    player: str | int = ""
    situation: str | int | None = None


def from_nested(tree: Any, players: Sequence[str]) -> list[Node]:
    """Read a tree as a game file holds it: nested mappings, with lists of payoffs at the ends."""
    nodes = Nodes(len(players))
    seats = {str(seat + 1): seat for seat in range(len(players))}
    seats |= {label_key(name): seat for seat, name in enumerate(players)}
    stack: list[tuple[Any, tuple[str, ...], str]] = [(tree, (), "")]
    while stack:
        part, path, line = stack.pop()
        line = line_of(part) or line
        where = f"{line}the node after {brief(', '.join(path))}" if path else f"{line}the first node"
        node = _WrittenNode(payoffs=part) if isinstance(part, list | tuple) else _written_node(part, where)
        if node.payoffs is not None:
            nodes.end(node.payoffs, where)
            continue
        moves = dict(zip(distinct([*map(str, node.moves)]), node.moves.values(), strict=True))
        order: Sequence[str] = [*moves]
        if node.chance is not None:
            if set(node.chance) != set(node.moves):
                raise InputError(f"{where} must give a probability under chance for each of its moves, and no other")
            nodes.chance(order, [node.chance[move] for move in node.moves], where)
        else:
            seat = seats.get(label_key(str(node.player)))
            if seat is None:
                raise InputError(f"{where}: {unknown('player', node.player, players)}")
            history = f"after {', '.join(path)}" if path else "at the start"
            order = nodes.decision(seat, history if node.situation is None else str(node.situation), order, where)
        stack += [(moves[move], (*path, move), line) for move in reversed(order)]
    return nodes.nodes


def _written_node(part: Any, where: str) -> _WrittenNode:
    forms = "a list of payoffs, a player with moves, or chance with moves"
    if not isinstance(part, Mapping):
        raise InputError(f"{where} is {brief(part)}, but should be {forms}")
    node = {str(key).strip().lower(): value for key, value in part.items() if value is not None}
    kinds = {"payoffs": list | tuple, "chance": Mapping, "moves": Mapping, "player": str | int, "situation": str | int}
    for key, value in node.items():
        if key not in kinds:
            raise InputError(f"{where}: {unknown('key', key, kinds)}")
        if not isinstance(value, kinds[key]):
            wanted = {"payoffs": "a list", "chance": "a probability by move", "moves": "a node by move"}
            raise InputError(f"{where}: {key} takes {wanted.get(key, 'a name')}, not {brief(value)}")
    if node.keys() not in ({"payoffs"}, {"chance", "moves"}, {"player", "moves"}, {"player", "moves", "situation"}):
        raise InputError(f"{where} has the keys {', '.join(node)}, but should be {forms}")
    return _WrittenNode(**node)
