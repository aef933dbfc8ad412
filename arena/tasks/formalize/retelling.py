"""A game in words. They come from the game itself, so they show what was written and not what was meant."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from arena.common.numbers import number
from arena.games.matrix.table import PayoffTable
from arena.games.text import quoted, series
from arena.games.trees.nodes import CHANCE, END, Node
from arena.games.trees.tree import TreeGame
from arena.tasks.formalize.drafts import Draft


def retold(draft: Draft) -> list[str]:
    game, players = draft.game, [*map(quoted, draft.players)]
    rest = _tree(game.nodes, players) if isinstance(game, TreeGame) else _table(game.table, players)
    return [f"The players, in the order of their seats, are {series('en', 'and', players)}.", *rest]


def _either(moves: Iterable[str]) -> str:
    return series("en", "or", map(quoted, moves))


def _paid(players: Sequence[str], payoffs: Iterable[str]) -> str:
    return series("en", "and", (f"{name} gets {own}" for name, own in zip(players, payoffs, strict=True)))


def _table(table: PayoffTable, players: Sequence[str]) -> Iterator[str]:
    yield "Each chooses once, without seeing what another has chosen."
    yield from (f"{name} chooses {_either(own)}." for name, own in zip(players, table.actions, strict=True))
    for moves, cell in zip(itertools.product(*table.actions), table.cells, strict=True):
        chosen = (f"{name} chooses {quoted(move)}" for name, move in zip(players, moves, strict=True))
        yield f"If {series('en', 'and', chosen)}, {_paid(players, map(number, cell))}."


def _tree(nodes: Sequence[Node], players: Sequence[str]) -> Iterator[str]:
    """Who moves and what they know comes first, since that is what a model most often gets wrong."""
    places: dict[object, list[tuple[Node, tuple[str, ...]]]] = defaultdict(list)
    coming: list[tuple[str, ...]] = [()]
    for at, node in enumerate(nodes):
        history = coming.pop()
        coming += [(*history, move) for move in reversed(node.moves)]
        places[(node.seat, node.situation) if node.seat >= 0 else at].append((node, history))
    for own in sorted(places.values(), key=lambda own: (1, 0) if own[0][0].seat == END else (0, len(own[0][1]))):
        node, histories = own[0][0], [" then ".join(map(quoted, history)) for _, history in own]
        when = f"After {', or after '.join(histories)}," if any(histories) else "First,"
        if node.seat == END:
            yield f"{when} {_paid(players, node.values)}."
        elif node.seat == CHANCE:
            draws = (f"{quoted(move)} (probability {odds})" for move, odds in zip(node.moves, node.values, strict=True))
            yield f"{when} chance draws {series('en', 'or', draws)}."
        else:
            knowing = ", without knowing which of these has happened" * (len(own) > 1)
            yield f"{when} {players[node.seat]} chooses {_either(node.moves)}{knowing}."
