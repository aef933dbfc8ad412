"""The moves of a match, in the two forms in which they are stored.

Any match can be stored as a list of events, which describes itself. A compiled match of a matrix game is stored
as one number a round instead: the cell that was chosen, times the number of cells, plus the cell that was played.
"""

import json
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from arena.games.matrix.repeated import RepeatedGame
from arena.record.design import Condition


class Move(TypedDict):
    step: int  # The turn, from 0. Seats that move at once share it.
    round: int
    seat: int
    action: Any  # As the environment takes it.
    move: Any
    shown: Any
    source: str
    probabilities: NotRequired[dict[str, float]]
    legal_mass: NotRequired[float]
    notes: NotRequired[dict[str, str | None]]
    chance: NotRequired[list[Any]]  # Chance's outcomes just before this turn, on its first move.


class History(TypedDict):
    moves: list[Move]
    chance: list[Any]  # Chance's outcomes after the last move.
    study: NotRequired[dict[str, Any]]  # What was found beside the match; the export of matches has its keys.


class StoredMatch(NamedTuple):
    """One match, as it is stored."""

    deal: int
    status: str  # finished, forfeit or void.
    faults: str | None  # JSON: for each seat that made no move, the status of its last reply.
    payoffs: bytes | None  # Little-endian doubles.
    rounds: int
    packed: bool
    history: bytes


def encode(history: History) -> bytes:
    return zlib.compress(json.dumps(history, separators=(",", ":"), default=_plain).encode())


def decode(stored: bytes) -> History:
    history: History = json.loads(zlib.decompress(stored))
    return history


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else repr(value)


def draws_of(history: History) -> list[Any]:
    return [*(each for move in history["moves"] for each in move.get("chance", ())), *history["chance"]]


def payoffs_of(result: StoredMatch) -> list[float] | None:
    return None if result.payoffs is None else list(np.frombuffer(result.payoffs, "<f8").tolist())


def packing(cells: int) -> np.dtype[Any]:
    return np.min_scalar_type(cells * cells - 1).newbyteorder("<")


def history_of(result: StoredMatch, condition: Condition) -> History:
    if not result.packed:
        return decode(result.history)
    assert condition.matrix is not None
    game, moves = condition.matrix.presented(result.deal), []
    columns, cells = game.table.shape[1], len(game.table.cells)
    shown = [game.choice(seat).shown if game.framing.neutral else condition.game["shown"][seat] for seat in (0, 1)]
    draws: list[Any] = []
    for step, code in enumerate(np.frombuffer(result.history, packing(cells)).tolist()):
        chosen, played = (divmod(cell, columns) for cell in divmod(code, cells))
        for seat, action in enumerate(chosen):
            name = game.table.actions[seat][action]
            moves.append(
                Move(
                    step=step,
                    round=step + 1,
                    seat=seat,
                    action=action,
                    move=name,
                    shown=shown[seat][action],
                    source="script",
                )
            )
        if draws:
            moves[-2]["chance"] = draws
        draws = [(b - a) % size for a, b, size in zip(chosen, played, game.table.shape, strict=True) if game.noise]
        if game.continuation is not None and step + 1 < game.longest:
            draws.append(step + 1 < result.rounds)
    return History(moves=moves, chance=draws)


def moves_as_played(history: History, game: RepeatedGame | None) -> Iterator[tuple[Move, Any]]:
    """Each move, with what noise made of it in the game's own terms."""
    moves = history["moves"]
    for at, move in enumerate(moves):
        played = move["move"]
        if game and game.noise and isinstance(move["action"], int):
            turn = moves[at - move["seat"] : at - move["seat"] + game.seats + 1]
            draws = turn[-1].get("chance", []) if len(turn) > game.seats else history["chance"]
            if len(turn) >= game.seats and draws:
                labels = game.table.actions[move["seat"]]
                played = labels[(move["action"] + draws[move["seat"]]) % len(labels)]
        yield move, played


def chosen_cells(results: Sequence[StoredMatch], game: RepeatedGame) -> tuple[NDArray[Any], NDArray[Any]]:
    """For the rounds of these matches, the match's index and the cell that the players chose.

    A round with a fallback move is left out, because its player didn't choose that move.
    """
    cells = len(game.table.cells)
    if all(result.packed for result in results):
        chosen = np.frombuffer(b"".join(result.history for result in results), packing(cells)) // cells
        return np.repeat(np.arange(len(results)), [result.rounds for result in results]), chosen
    rounds = [_cells_of(result, game) for result in results]
    return np.repeat(np.arange(len(results)), list(map(len, rounds))), np.concatenate(rounds)


def _cells_of(result: StoredMatch, game: RepeatedGame) -> NDArray[Any]:
    chosen, _ = rounds_of(result, game)
    return np.asarray(np.ravel_multi_index(tuple(chosen[(chosen >= 0).all(axis=1)].T), game.table.shape))


def rounds_of(result: StoredMatch, game: RepeatedGame) -> tuple[NDArray[Any], NDArray[Any]]:
    """By round and seat: the moves chosen, with -1 for a fallback, and the moves carried out."""
    table = game.table
    if result.packed:
        cells = np.divmod(np.frombuffer(result.history, packing(len(table.cells))).astype(int), len(table.cells))
        chosen, played = (np.column_stack(np.divmod(each, table.shape[1])) for each in cells)
        return chosen, played
    pairs = [
        (-1 if move["source"] == "fallback" else move["action"], table.actions[move["seat"]].index(played))
        for move, played in moves_as_played(decode(result.history), game)
        if isinstance(move["action"], int)
    ]
    both = np.array(pairs[: len(pairs) - len(pairs) % game.seats], int).reshape(-1, game.seats, 2)
    return both[..., 0], both[..., 1]
