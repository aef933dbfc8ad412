"""The table of what stored formats know of particular games. Nothing else below the families names one.

A record names the class of a game that has no id. And a compiled match of a matrix game is *packed*: in place of a
list of moves it has one number a round, which is the cell that was chosen, times the number of cells, plus the cell
that was played.
"""

import weakref
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from arena.games.conversations.conversation import ChatGame
from arena.games.matrix.custom import MatrixGame
from arena.games.matrix.repeated import RepeatedGame
from arena.games.openspiel.game import OpenSpielGame
from arena.games.openspiel.library import PREFIX
from arena.games.registry import registered_games
from arena.games.rules import Game
from arena.games.trees.tree import TreeGame
from arena.record.design import Condition
from arena.record.history import History, Move, StoredMatch, decode, imported_move

FILE_GAMES: dict[str, type[Game[Any, Any]]] = {"matrix": MatrixGame, "tree": TreeGame}
_MATRICES = weakref.WeakKeyDictionary[Condition, RepeatedGame | None]()  # Each is built once.


def stored_id(game: Game[Any, Any]) -> str | None:
    """The id under which a run's settings keep a game, or None for a user's own class."""
    ids = {kind: name for name, kind in (registered_games() | FILE_GAMES).items()}
    return ids.get(type(game)) or (game.title if isinstance(game, OpenSpielGame) else None)


def file_game_id(parameters: Mapping[str, object]) -> str | None:
    """The id of a game that is given by its tree or its payoffs, as in a game file. None for any other."""
    return "tree" if "tree" in parameters else "matrix" if "payoffs" in parameters else None


def candidates(
    name: str, parameters: Mapping[str, object]
) -> Iterator[tuple[type[Game[Any, Any]], Mapping[str, object]]]:
    """The classes that a stored game may be of, with their fields. Chat games are left out: they differ by lineup."""
    if (installed := registered_games().get(name)) and not issubclass(installed, ChatGame):
        yield installed, parameters
    for kind in FILE_GAMES.values():
        yield kind, parameters
    if name.startswith(PREFIX):
        yield OpenSpielGame, OpenSpielGame.fields_for(name, parameters)


def matrix_of(condition: Condition) -> RepeatedGame | None:
    """A condition's game, if it is a matrix game."""
    if condition not in _MATRICES:
        _MATRICES[condition] = MatrixGame(**condition.game["matrix"]) if "matrix" in condition.game else None
    return _MATRICES[condition]


def packing(cells: int) -> np.dtype[Any]:
    """The type of a packed round, in a game of so many cells."""
    return np.min_scalar_type(cells * cells - 1).newbyteorder("<")


def history_of(result: StoredMatch, condition: Condition) -> History:
    """A match's moves, whether it is packed or not."""
    if not result.packed:
        history = decode(result.history)
        if (panel := history.get("panel")) and not history["moves"]:
            prices = zip(panel["periods"], panel["seats"], panel["prices"], strict=True)
            history["moves"] = [imported_move(step, seat, price, price, price) for step, seat, price in prices]
        return history
    matrix = matrix_of(condition)
    assert matrix is not None
    game, moves = matrix.presented(result.deal), []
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


def played_moves(history: History, condition: Condition) -> Iterator[tuple[Move, Any]]:
    """Each move of a match of any game, with what noise made of it."""
    return moves_as_played(history, matrix_of(condition))


def moves_as_played(history: History, game: RepeatedGame | None) -> Iterator[tuple[Move, Any]]:
    """Each move, with what noise made of it in the game's own terms."""
    moves = history["moves"]
    for index, move in enumerate(moves):
        played = move["move"]
        if game and game.noise and isinstance(move["action"], int):
            turn = moves[index - move["seat"] : index - move["seat"] + game.seats + 1]
            draws = turn[-1].get("chance", []) if len(turn) > game.seats else history["chance"]
            if len(turn) >= game.seats and draws:
                labels = game.table.actions[move["seat"]]
                played = labels[(move["action"] + draws[move["seat"]]) % len(labels)]
        yield move, played
