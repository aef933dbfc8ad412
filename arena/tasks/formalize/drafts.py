"""Turn the data that a model wrote into a game file, and check it with the reader of all game files.

The errors here go back to the model, so their wording is prompt text.
"""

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
from arena.tasks.formalize.form import SCHEMA, AssumedEntry, as_game_file, conform

FILE = "game.yaml"
MAX_VALUES = 20_000  # With YAML's aliases, a short reply could stand for a game that takes hours to solve.
_LONGEST_LABEL = 200
_FILE_KEYS = ("name", "players", "actions", "payoffs", "tree", "assumed")


class Draft(NamedTuple):
    """A valid game that a model wrote, with the `values` of its file and the numbers that it says it assumed."""

    values: dict[str, Any]
    game: MatrixGame | TreeGame
    players: Sequence[str]
    assumed: Sequence[AssumedEntry]

    @property
    def tree(self) -> Tree:
        return tree_of(self.game)


def read_draft(written: Mapping[str, Any]) -> Draft:
    """The game of a filled form, or of a game file's values. Raises InputError with a reason fit to send back."""
    plain = _plain_copy(written, iter(range(MAX_VALUES)))
    values = {label_key(key): value for key, value in plain.items() if value is not None}
    assumed = _assumed_entries(values.pop("assumed", []))
    if values.keys() & {"turns", "outcomes"}:
        values = as_game_file(conform(values, SCHEMA, "game"))
    for key in values:
        if key not in _FILE_KEYS:
            raise unknown("key", key, _FILE_KEYS)
    if not isinstance(values.get("tree", {}), Mapping):
        raise InputError("tree should be a player with moves, or chance with moves")
    given_players = conform(values.get("players", []), SCHEMA["properties"]["players"], "players")
    name = conform(values.pop("name", "") or "game", SCHEMA["properties"]["name"], "name")
    values = {"name": name, **values}
    if "tree" not in values:
        values.pop("players", None)  # A table's file gives them in a comment.
    _check_labels([name, *given_players])
    game = _read_game(file_text(values))
    if isinstance(game, TreeGame):
        players: Sequence[str] = game.players
    else:
        players = given_players or [f"Player {seat + 1}" for seat in range(game.seats)]
    _check_game(game, players)
    return Draft(values, game, players, assumed)


def _check_game(game: MatrixGame | TreeGame, players: Sequence[str]) -> None:
    """Refuse what the reader of game files lets pass: bad names, and a player without perfect recall."""
    if len(players) != game.seats or distinct(players) != tuple(players):
        raise InputError(f"players should have {game.seats} names that differ")
    choices = [node.moves for node in game.nodes] if isinstance(game, TreeGame) else game.table.actions
    _check_labels([move for moves in choices for move in moves])
    if forgetful := tree_of(game).forgetful:
        raise InputError(
            f"{forgetful.caption}, {quoted(players[forgetful.seat])} has forgotten an own move or something seen "
            "before; histories that a player can tell apart need separate turns"
        )


def file_text(values: Mapping[str, Any], players: Sequence[str] = (), as_json: bool = False) -> str:
    """The text of a game file, as YAML or JSON. A table in YAML names its `players` in a comment."""
    data = _with_numbers(values)
    if as_json:
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    text = yaml.safe_dump(data, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)
    if players and "tree" not in values:
        return f"# The seats, in order: {', '.join(map(quoted, players))}.\n{text}"
    return text


def _read_game(text: str) -> MatrixGame | TreeGame:
    try:
        game = build_game(FILE, {}, Sources(texts={FILE: text}))
    except InputError as error:  # The model has never seen the file's lines.
        raise InputError(re.sub(rf"^{FILE}(, line \d+)?: ", "", str(error))) from None
    assert isinstance(game, MatrixGame | TreeGame)
    return game


def _plain_copy(value: Any, room: Iterator[int]) -> Any:
    """A copy in plain lists and dicts, without YAML's aliases. Each value takes one item of the `room`."""
    if next(room, None) is None:
        raise TooLargeError(f"the game is too large: the limit is {MAX_VALUES:,} values")
    if isinstance(value, Mapping):
        return {str(key): _plain_copy(item, room) for key, item in value.items()}
    return [_plain_copy(item, room) for item in value] if isinstance(value, list) else value


def _with_numbers(value: Any) -> Any:
    """A copy in which text has become a number wherever that is written the same way."""
    if isinstance(value, dict):
        return {key: _with_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(_with_numbers, value)]
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9][0-9]{0,7})(\.[0-9]{1,4})?", value):
        return json.loads(value) if str(json.loads(value)) == value else value
    return value


def _check_labels(labels: Sequence[str]) -> None:
    for label in labels:
        if len(label) > _LONGEST_LABEL or "\n" in label or printable(label) != label:
            raise InputError(f"the name {brief(label)} should be one line of at most {_LONGEST_LABEL} characters")


def _assumed_entries(written: Any) -> list[AssumedEntry]:
    """The model's remarks on assumed numbers, read from any shape, since a game is not sent back for them."""
    entries = []
    for remark in written if isinstance(written, list) else [written]:
        fields = remark if isinstance(remark, Mapping) and "number" in remark else {"why": remark}
        number, why = ("" if fields.get(key) is None else printable(str(fields[key])) for key in ("number", "why"))
        if number or why:
            entries.append(AssumedEntry(number=number, why=why))
    return entries
