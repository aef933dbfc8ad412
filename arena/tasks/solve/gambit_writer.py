"""Write Gambit's .nfg and .efg files."""

from collections.abc import Iterable, Iterator, Sequence

from arena.common.numbers import recovered
from arena.games.matrix.table import PayoffTable
from arena.games.trees.nodes import CHANCE, END
from arena.solvers.extensive.tree import Tree


def nfg(table: PayoffTable, title: str, players: Sequence[str]) -> Iterator[str]:
    """The lines of an .nfg file. Its payoffs are listed with the first seat's move changing fastest."""
    yield f"NFG 1 R {_quoted(title)} {_braced(map(_quoted, players))}"
    yield _braced(_braced(map(_quoted, moves)) for moves in table.actions)
    yield '""'
    seats = table.seats
    for cell in table.exact.transpose(*range(seats)[::-1], seats).reshape(-1, seats):
        yield " ".join(map(str, cell))


def efg(tree: Tree, title: str, players: Sequence[str]) -> Iterator[str]:
    """The lines of an .efg file, whose nodes are listed depth first."""
    yield f"EFG 2 R {_quoted(title)} {_braced(map(_quoted, players))}"
    yield '""'
    numbers: list[dict[int, int]] = [{} for _ in range(tree.seats + 2)]  # By seat, END and CHANCE.
    stack = [0]
    while stack:
        index = stack.pop()
        node = tree.nodes[index]
        seat = node.kind if node.kind < 0 else tree.situations[node.kind].seat
        number = numbers[seat].setdefault(index if seat < 0 else node.kind, len(numbers[seat]) + 1)
        if seat == END:
            yield f't "" {number} "" {_braced(str(recovered(value)) for value in node.values)}'
        elif seat == CHANCE:
            draws = zip(node.moves, node.values, strict=True)
            odds = (f"{_quoted(str(move))} {recovered(probability)}" for move, probability in draws)
            yield f'c "" {number} "" {_braced(odds)} 0'
        else:
            situation = tree.situations[node.kind]
            name = situation.caption.removeprefix("in ").strip('"')
            yield f'p "" {seat + 1} {number} {_quoted(name)} {_braced(map(_quoted, situation.labels))} 0'
        stack += reversed(node.children)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _braced(items: Iterable[str]) -> str:
    return "{ " + " ".join(items) + " }"
