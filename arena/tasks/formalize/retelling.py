"""A game in words. They come from the game itself, so they show what was written and not what was meant."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.common.numbers import number
from arena.games.matrix.table import PayoffTable
from arena.games.text import quoted, series
from arena.games.trees.nodes import CHANCE, END, Node
from arena.games.trees.tree import TreeGame
from arena.tasks.formalize.drafts import Draft


class _TreePlace(NamedTuple):
    """A draw, an information set or an end: its first node, and the histories that lead to it."""

    node: Node
    histories: list[tuple[str, ...]]


def retell(draft: Draft) -> list[str]:
    """The sentences that say who plays a game, who chooses what and knowing what, and what each gets."""
    game = draft.game
    players = [*map(quoted, draft.players)]
    rules = _tree(game.nodes, players) if isinstance(game, TreeGame) else _table(game.table, players)
    return [f"The players, in the order of their seats, are {series('and', players)}.", *rules]


def _either(moves: Iterable[str]) -> str:
    return series("or", map(quoted, moves))


def _paid(players: Sequence[str], payoffs: Iterable[str]) -> str:
    return series("and", (f"{name} gets {payoff}" for name, payoff in zip(players, payoffs, strict=True)))


def _table(table: PayoffTable, players: Sequence[str]) -> Iterator[str]:
    yield "Each chooses once, without seeing what another has chosen."
    yield from (f"{name} chooses {_either(moves)}." for name, moves in zip(players, table.actions, strict=True))
    for moves, cell in zip(itertools.product(*table.actions), table.cells, strict=True):
        chosen = (f"{name} chooses {quoted(move)}" for name, move in zip(players, moves, strict=True))
        yield f"If {series('and', chosen)}, {_paid(players, map(number, cell))}."


def _tree(nodes: Sequence[Node], players: Sequence[str]) -> Iterator[str]:
    """A sentence for each draw, information set and end. Ends come last: a model more often gets the rest wrong."""
    places = _places(nodes)
    turns = sorted((place for place in places if place.node.seat != END), key=lambda place: len(place.histories[0]))
    ends = [place for place in places if place.node.seat == END]
    for node, histories in turns + ends:
        told = [" then ".join(map(quoted, history)) for history in histories]
        when = f"After {', or after '.join(told)}," if any(told) else "First,"
        if node.seat == END:
            yield f"{when} {_paid(players, node.values)}."
        elif node.seat == CHANCE:
            draws = (f"{quoted(move)} (probability {odds})" for move, odds in zip(node.moves, node.values, strict=True))
            yield f"{when} chance draws {series('or', draws)}."
        else:
            knowing = ", without knowing which of these has happened" if len(histories) > 1 else ""
            yield f"{when} {players[node.seat]} chooses {_either(node.moves)}{knowing}."


def _places(nodes: Sequence[Node]) -> list[_TreePlace]:
    """The places of a tree whose nodes are listed depth first."""
    places: dict[tuple[int, str] | int, _TreePlace] = {}
    stack: list[tuple[str, ...]] = [()]
    for index, node in enumerate(nodes):
        history = stack.pop()
        stack += [(*history, move) for move in reversed(node.moves)]
        key = index if node.seat in (CHANCE, END) else (node.seat, node.situation)
        places.setdefault(key, _TreePlace(node, [])).histories.append(history)
    return [*places.values()]
