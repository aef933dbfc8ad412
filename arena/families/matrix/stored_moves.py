"""A matrix game and its moves, as a record has them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arena.games.matrix.repeated import RepeatedGame
from arena.record.history import StoredMatch, decode
from arena.record.stored_formats import moves_as_played, packing

Indices = NDArray[np.integer]


def matrix_facts(game: RepeatedGame) -> dict[str, object]:
    """What a condition keeps of the game: enough to build it again without the class that it came from."""
    table = game.base_table()
    facts: dict[str, object] = {
        "matrix": {
            **game.model_dump(mode="json", include=set(RepeatedGame.model_fields)),
            "actions": table.actions,
            "payoffs": table.written(),
            "rounds": None if game.continuation is not None else game.longest,
        },
        "shown": [choice.shown for choice in game.presented(0).framing.choices],
    }
    if game.continuation is None and not game.is_length_told:
        facts["untold"] = True
    if family := getattr(game, "family", None):
        facts["family"] = family
    return facts


def chosen_cells(matches: Sequence[StoredMatch], game: RepeatedGame) -> tuple[Indices, Indices]:
    """For the rounds of these matches, the match's index and the cell that the players chose.

    A round with a fallback move is left out, because its player didn't choose that move.
    """
    cells = len(game.table.cells)
    if all(match.packed for match in matches):
        chosen = np.frombuffer(b"".join(match.history for match in matches), packing(cells)) // cells
        return np.repeat(np.arange(len(matches)), [match.rounds for match in matches]), chosen
    rounds = [_cells_of(match, game) for match in matches]
    return np.repeat(np.arange(len(matches)), list(map(len, rounds))), np.concatenate(rounds)


def last_cells(matches: Sequence[StoredMatch], game: RepeatedGame) -> Indices:
    """By match, a table with a 1 in the cell that was chosen in the last round. It has none if that had a fallback."""
    tables = np.zeros((len(matches), *game.table.shape), int)
    for table, match in zip(tables, matches, strict=True):
        chosen, _ = rounds_of(match, game)
        if len(chosen) == game.longest and (chosen[-1] >= 0).all():
            table[tuple(chosen[-1])] = 1
    return tables


def _cells_of(match: StoredMatch, game: RepeatedGame) -> Indices:
    chosen, _ = rounds_of(match, game)
    return np.asarray(np.ravel_multi_index(tuple(chosen[(chosen >= 0).all(axis=1)].T), game.table.shape))


def rounds_of(match: StoredMatch, game: RepeatedGame) -> tuple[Indices, Indices]:
    """By round and seat: the moves chosen, with -1 for a fallback, and the moves carried out."""
    table = game.table
    if match.packed:
        cells = np.divmod(np.frombuffer(match.history, packing(len(table.cells))).astype(int), len(table.cells))
        chosen, played = (np.column_stack(np.divmod(cell, table.shape[1])) for cell in cells)
        return chosen, played
    pairs = [
        (-1 if move["source"] == "fallback" else move["action"], table.actions[move["seat"]].index(played))
        for move, played in moves_as_played(decode(match.history), game)
        if isinstance(move["action"], int)
    ]
    both = np.array(pairs[: len(pairs) - len(pairs) % game.seats], int).reshape(-1, game.seats, 2)
    return both[..., 0], both[..., 1]
