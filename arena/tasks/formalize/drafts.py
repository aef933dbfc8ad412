"""From the data that a model wrote to a game file, checked by the reader of all game files."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import yaml

from arena.common.errors import InputError, TooLargeError, brief, unknown
from arena.common.text import printable
from arena.config.files import Sources
from arena.games.labels import label_key
from arena.games.matrix.custom import MatrixGame
from arena.games.text import quoted
from arena.games.trees.nodes import distinct
from arena.games.trees.tree import TreeGame
from arena.plugins.games import build_game
from arena.solvers.extensive.tree import Tree, tree_of
from arena.tasks.formalize.form import SCHEMA, Json, as_game_file, conformed

FILE = "game.yaml"
MAX_VALUES = 20_000  # With YAML's aliases, a short reply could stand for a game that takes hours to solve.
_LONGEST_LABEL = 200
_FILE_KEYS = ("name", "players", "actions", "payoffs", "tree", "assumed")


class Draft(NamedTuple):
    """A valid game. `values` are those of its file."""

    values: Json
    game: MatrixGame | TreeGame
    players: Sequence[str]
    assumed: Sequence[Json]

    @property
    def tree(self) -> Tree:
        return tree_of(self.game)


def drafted(written: Mapping[str, Any]) -> Draft:
    """`written` is the form, or the values of a game file. Raises InputError with a reason fit to send back."""
    given = {label_key(key): own for key, own in _plain(written, iter(range(MAX_VALUES))).items() if own is not None}
    assumed = _assumed(given.pop("assumed", []))
    values = as_game_file(conformed(given, SCHEMA, "game")) if given.keys() & {"turns", "outcomes"} else given
    for key in (key for key in values if key not in _FILE_KEYS):
        raise unknown("key", key, _FILE_KEYS)
    if not isinstance(values.get("tree", {}), Mapping):
        raise InputError("tree should be a player with moves, or chance with moves")
    named = conformed(values.get("players", []), SCHEMA["properties"]["players"], "players")
    values = {"name": "", **values} | {"name": conformed(values.get("name") or "game", {"type": "string"}, "name")}
    if "tree" not in values:
        values.pop("players", None)  # A table's file gives them in a comment.
    _check_labels([values["name"], *named])
    game = _read(file_text(values))
    players = game.players if isinstance(game, TreeGame) else named or [f"Player {at + 1}" for at in range(game.seats)]
    if len(players) != game.seats or distinct(players) != tuple(players):
        raise InputError(f"players should have {game.seats} names that differ")
    moves = [node.moves for node in game.nodes] if isinstance(game, TreeGame) else game.table.actions
    _check_labels([move for own in moves for move in own])
    if lost := tree_of(game).forgetful:
        raise InputError(
            f"{lost.caption}, {quoted(players[lost.seat])} has forgotten an own move or something seen before; "
            "histories that a player can tell apart need separate turns"
        )
    return Draft(values, game, players, assumed)


def file_text(values: Json, players: Sequence[str] = (), as_json: bool = False) -> str:
    if as_json:
        return json.dumps(_with_numbers(values), indent=2, ensure_ascii=False) + "\n"
    seats = f"# The seats, in order: {', '.join(map(quoted, players))}.\n" * bool(players and "tree" not in values)
    return seats + yaml.safe_dump(
        _with_numbers(values), sort_keys=False, allow_unicode=True, default_flow_style=None, width=120
    )


def _read(text: str) -> MatrixGame | TreeGame:
    try:
        game = build_game(FILE, {}, Sources(texts={FILE: text}))
    except InputError as error:  # The model has never seen the file's lines.
        raise InputError(re.sub(rf"^{FILE}(, line \d+)?: ", "", str(error))) from None
    assert isinstance(game, MatrixGame | TreeGame)
    return game


def _plain(value: Any, room: Iterator[int]) -> Any:
    if next(room, None) is None:
        raise TooLargeError(f"the game is too large: the limit is {MAX_VALUES:,} values")
    if isinstance(value, Mapping):
        return {str(key): _plain(own, room) for key, own in value.items()}
    return [_plain(each, room) for each in value] if isinstance(value, list) else value


def _with_numbers(value: Any) -> Any:
    """Text becomes a number where that is written the same way."""
    if isinstance(value, dict):
        return {key: _with_numbers(own) for key, own in value.items()}
    if isinstance(value, list):
        return [*map(_with_numbers, value)]
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9][0-9]{0,7})(\.[0-9]{1,4})?", value):
        return json.loads(value) if str(json.loads(value)) == value else value
    return value


def _check_labels(labels: Sequence[str]) -> None:
    for label in labels:
        if len(label) > _LONGEST_LABEL or "\n" in label or printable(label) != label:
            raise InputError(f"the name {brief(label)} should be one line of at most {_LONGEST_LABEL} characters")


def _assumed(listed: Any) -> list[Json]:
    """A game is not sent back for the shape of its remarks."""
    found = []
    for each in listed if isinstance(listed, list) else [listed]:
        own = each if isinstance(each, Mapping) and "number" in each else {"why": each}
        found.append({key: printable(str("" if own.get(key) is None else own[key])) for key in ("number", "why")})
    return [each for each in found if any(each.values())]
