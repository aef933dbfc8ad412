"""The form that a model fills in: flat lists of turns and outcomes, so that a strict JSON schema can hold it."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from arena.common.errors import InputError, brief, unknown
from arena.games.labels import label_key
from arena.games.matrix.table import check_size
from arena.games.text import quoted

Json = dict[str, Any]
History = Sequence[str]

_CHANCE = ("chance", "nature")
_DEEPEST = 50
_OPTIONAL = ("name", "turns", "probabilities", "assumed", "why")


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


_TEXT = {"type": "string"}
SCHEMA = _object(
    name=_TEXT,
    players=_list(_TEXT),
    turns=_list(_object(who=_TEXT, after=_list(_list(_TEXT)), moves=_list(_TEXT), probabilities=_list(_TEXT))),
    outcomes=_list(_object(after=_list(_TEXT), payoffs=_list({"type": "number"}))),
    assumed=_list(_object(number=_TEXT, why=_TEXT)),
)


def conformed(value: Any, schema: Mapping[str, Any], where: str) -> Any:
    """A parsed value in the shape of a schema, with its scalars as text. What may be empty may be left out."""
    if schema["type"] == "object":
        if not isinstance(value, Mapping):
            raise InputError(f"{where} is {brief(value)}, but should have the keys {', '.join(schema['properties'])}")
        given, found = {label_key(key): own for key, own in value.items() if own is not None}, {}
        for key in (key for key in given if key not in schema["properties"]):
            raise InputError(f"{where}: {unknown('key', key, schema['properties'])}")
        for key, own in schema["properties"].items():
            if key not in given and key not in _OPTIONAL:
                raise InputError(f"{where} lacks the key {key}")
            found[key] = conformed(given.get(key, [] if "items" in own else ""), own, f"{where}.{key}")
        return found
    if schema["type"] == "array":
        if not isinstance(value, list):
            raise InputError(f"{where} is {brief(value)}, but should be a list")
        if schema["items"]["type"] == "array" and not any(isinstance(each, list) for each in value):
            value = [value]  # One history, without the list around it.
        return [conformed(each, schema["items"], f"{where}[{at}]") for at, each in enumerate(value)]
    if not isinstance(value, str | int | float):
        raise InputError(f"{where} is {brief(value)}, but should be a {schema['type']}")
    return str(value).strip()


def as_game_file(form: Json) -> Json:
    """The keys of a game file, and `players` even for a table. What a game file can get wrong is left to its reader."""
    if not form["players"] or not form["outcomes"]:
        raise InputError("the game needs players and outcomes")
    body = {"tree": _Tree(form).whole()} if form["turns"] else _table(form["players"], form["outcomes"])
    return {"name": form["name"], "players": form["players"], **body}


def _key(history: History) -> tuple[str, ...]:
    return tuple(map(label_key, history))


def _shown(history: History) -> str:
    return f"[{', '.join(map(quoted, history))}]"


def _by_history(entries: Sequence[tuple[History, Json]]) -> dict[tuple[str, ...], tuple[History, Json]]:
    found = {}
    for history, entry in entries:
        if _key(history) in found:
            raise InputError(f"two entries say what happens after {_shown(history)}; there must be exactly one")
        found[_key(history)] = history, entry
    return found


def _table(players: Sequence[str], outcomes: Sequence[Json]) -> Json:
    rule = "with no turns, all players choose at once"
    labels: list[dict[str, str]] = [{} for _ in players]
    for each in outcomes:
        where = f"the outcome after {_shown(each['after'])}"
        if len(each["after"]) != len(players):
            raise InputError(f"{where} should have {len(players)} moves, one for each player: {rule}")
        if len(each["payoffs"]) != len(players):
            raise InputError(f"{where} has {len(each['payoffs'])} payoffs, but the game has {len(players)} players")
        for own, move in zip(labels, each["after"], strict=True):
            own.setdefault(label_key(move), move)
    actions, cells = [[*own.values()] for own in labels], _by_history([(each["after"], each) for each in outcomes])
    check_size([*map(len, actions)])

    def payoffs(history: History) -> Any:
        if len(history) < len(players):
            return [payoffs([*history, move]) for move in actions[len(history)]]
        if _key(history) not in cells:
            raise InputError(f"there is no outcome after {_shown(history)}: {rule}, so every combination needs one")
        return cells[_key(history)][1]["payoffs"]

    return {"actions": actions, "payoffs": payoffs([])}


class _Tree:
    def __init__(self, form: Json) -> None:
        self._players = {label_key(name): name for name in form["players"]}
        if "chance" in self._players:
            raise InputError("chance is no player: leave it out of players, and give it no payoffs")
        turns = [(history, turn) for turn in form["turns"] for history in turn["after"]]
        self._left = _by_history([*turns, *((each["after"], each) for each in form["outcomes"])])
        self._names: dict[str, Json] = {}

    def whole(self) -> Any:
        tree = self._node([])
        for history, _ in self._left.values():
            raise InputError(f"no play reaches {_shown(history)}; after must list all moves from the start, in order")
        return tree

    def _node(self, history: History) -> Any:
        if len(history) > _DEEPEST:
            raise InputError(f"the game is too long: the limit is {_DEEPEST} moves in a play")
        if _key(history) not in self._left:
            raise InputError(f"nothing says what happens after {_shown(history)}; add a turn or an outcome")
        _, entry = self._left.pop(_key(history))
        if "payoffs" in entry:
            return entry["payoffs"]
        where = f"the turn after {_shown(history)}"
        who, moves, odds = entry["who"], entry["moves"], entry["probabilities"]
        if not moves or len({*_key(moves)} - {""}) < len(moves):
            raise InputError(f"{where} needs moves, none of them blank or repeated")
        if label_key(who) in _CHANCE and label_key(who) not in self._players:
            if len(odds) != len(moves):
                raise InputError(f"{where} has {len(moves)} moves and {len(odds)} probabilities; give one for each")
            head: Json = {"chance": dict(zip(moves, odds, strict=True))}
        elif odds:
            raise InputError(f'{where} has probabilities, which only a turn of "chance" may have')
        else:
            head = {"player": self._players.get(label_key(who), who), "situation": self._situation(entry)}
        return head | {"moves": {move: self._node([*history, move]) for move in moves}}

    def _situation(self, turn: Json) -> str:
        name = situation_name(turn["after"])
        names = itertools.chain([name], (f"{name} ({at})" for at in itertools.count(2)))
        return next(each for each in names if self._names.setdefault(each, turn) is turn)


def situation_name(histories: Sequence[History]) -> str:
    """All that a player knows there and no more, as in "after Weak or Strong, In"."""
    if not any(histories):
        return "at the start"
    steps = [[*dict.fromkeys(own)] for own in zip(*histories, strict=False)]
    combined = itertools.islice(itertools.product(*steps), len(histories) + 1)
    if {*combined} == {*map(tuple, histories)}:
        return "after " + ", ".join(" or ".join(own) for own in steps)
    return "after " + "; or after ".join(", ".join(each) for each in histories)
