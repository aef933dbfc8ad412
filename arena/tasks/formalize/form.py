"""The form that a model fills in: flat lists of turns and outcomes, so that a strict JSON schema can hold it.

The errors here go back to the model, so their wording is prompt text.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NotRequired, TypedDict, TypeVar

from arena.common.errors import InputError, brief, unknown
from arena.games.labels import label_key
from arena.games.matrix.table import check_size
from arena.games.text import quoted

History = Sequence[str]  # All the moves so far.
_Entry = TypeVar("_Entry")

_CHANCE_NAMES = ("chance", "nature")
_LONGEST_PLAY = 50
_OPTIONAL_KEYS = ("name", "turns", "probabilities", "assumed", "why")


class TurnEntry(TypedDict):
    """A point at which a player or chance moves. The histories `after` which it comes look the same to the player."""

    who: str
    after: Sequence[History]
    moves: Sequence[str]
    probabilities: Sequence[str]


class OutcomeEntry(TypedDict):
    after: History
    payoffs: Sequence[str | int]


class AssumedEntry(TypedDict):
    number: str
    why: str


class GameForm(TypedDict):
    """A filled form. Without turns it is a table: all players choose once, at the same time."""

    name: str
    players: Sequence[str]
    turns: Sequence[TurnEntry]
    outcomes: Sequence[OutcomeEntry]
    assumed: Sequence[AssumedEntry]


class FormSchema(TypedDict):
    """The JSON schema of the form, or of a part of it."""

    type: str
    items: NotRequired["FormSchema"]
    properties: NotRequired[dict[str, "FormSchema"]]
    required: NotRequired[list[str]]
    additionalProperties: NotRequired[bool]


def _list(items: FormSchema) -> FormSchema:
    return {"type": "array", "items": items}


def _object(**properties: FormSchema) -> FormSchema:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


_TEXT = FormSchema(type="string")
SCHEMA = _object(
    name=_TEXT,
    players=_list(_TEXT),
    turns=_list(_object(who=_TEXT, after=_list(_list(_TEXT)), moves=_list(_TEXT), probabilities=_list(_TEXT))),
    outcomes=_list(_object(after=_list(_TEXT), payoffs=_list({"type": "number"}))),
    assumed=_list(_object(number=_TEXT, why=_TEXT)),
)


def conform(value: Any, schema: FormSchema, where: str) -> Any:
    """Bring a parsed value into the shape of a schema, with its scalars as text. What may be empty may be left out."""
    if schema["type"] == "object":
        properties = schema["properties"]
        if not isinstance(value, Mapping):
            raise InputError(f"{where} is {brief(value)}, but should have the keys {', '.join(properties)}")
        given = {label_key(key): item for key, item in value.items() if item is not None}
        for key in given:
            if key not in properties:
                raise InputError(f"{where}: {unknown('key', key, properties)}")
        fields = {}
        for key, part in properties.items():
            if key not in given and key not in _OPTIONAL_KEYS:
                raise InputError(f"{where} lacks the key {key}")
            fields[key] = conform(given.get(key, [] if part["type"] == "array" else ""), part, f"{where}.{key}")
        return fields
    if schema["type"] == "array":
        if not isinstance(value, list):
            raise InputError(f"{where} is {brief(value)}, but should be a list")
        if schema["items"]["type"] == "array" and not any(isinstance(item, list) for item in value):
            value = [value]  # One history, without the list around it.
        return [conform(item, schema["items"], f"{where}[{index}]") for index, item in enumerate(value)]
    if not isinstance(value, str | int | float):
        raise InputError(f"{where} is {brief(value)}, but should be a {schema['type']}")
    return str(value).strip()


def as_game_file(form: GameForm) -> dict[str, Any]:
    """The values of a form's game file, with `players` even for a table. What a file can get wrong is not checked."""
    if not form["players"] or not form["outcomes"]:
        raise InputError("the game needs players and outcomes")
    body = {"tree": _TreeAssembler(form).tree()} if form["turns"] else _table(form["players"], form["outcomes"])
    return {"name": form["name"], "players": form["players"], **body}


def _key(history: History) -> tuple[str, ...]:
    return tuple(map(label_key, history))


def _shown(history: History) -> str:
    return f"[{', '.join(map(quoted, history))}]"


def _by_history(entries: Iterable[tuple[History, _Entry]]) -> dict[tuple[str, ...], tuple[History, _Entry]]:
    """Entries by the keys of their histories, which must all differ."""
    indexed = {}
    for history, entry in entries:
        if _key(history) in indexed:
            raise InputError(f"two entries say what happens after {_shown(history)}; there must be exactly one")
        indexed[_key(history)] = history, entry
    return indexed


def _table(players: Sequence[str], outcomes: Sequence[OutcomeEntry]) -> dict[str, Any]:
    """The `actions` and `payoffs` of a game file, from a form without turns."""
    rule = "with no turns, all players choose at once"
    spellings: list[dict[str, str]] = [{} for _ in players]  # For each player, its moves as they are first written.
    for outcome in outcomes:
        where = f"the outcome after {_shown(outcome['after'])}"
        if len(outcome["after"]) != len(players):
            raise InputError(f"{where} should have {len(players)} moves, one for each player: {rule}")
        if len(outcome["payoffs"]) != len(players):
            raise InputError(f"{where} has {len(outcome['payoffs'])} payoffs, but the game has {len(players)} players")
        for moves, move in zip(spellings, outcome["after"], strict=True):
            moves.setdefault(label_key(move), move)
    actions = [[*moves.values()] for moves in spellings]
    cells = _by_history((outcome["after"], outcome) for outcome in outcomes)
    check_size([*map(len, actions)])

    def nested_payoffs(history: History) -> Sequence[object]:
        if len(history) < len(players):
            return [nested_payoffs([*history, move]) for move in actions[len(history)]]
        if _key(history) not in cells:
            raise InputError(f"there is no outcome after {_shown(history)}: {rule}, so every combination needs one")
        _, outcome = cells[_key(history)]
        return outcome["payoffs"]

    return {"actions": actions, "payoffs": nested_payoffs([])}


class _TreeAssembler:
    """Nests the turns and outcomes of a form into the `tree` of a game file. Each must be reached exactly once."""

    def __init__(self, form: GameForm) -> None:
        self._players = {label_key(name): name for name in form["players"]}
        if "chance" in self._players:
            raise InputError("chance is no player: leave it out of players, and give it no payoffs")
        entries: list[tuple[History, TurnEntry | Sequence[str | int]]] = []
        entries += [(history, turn) for turn in form["turns"] for history in turn["after"]]
        entries += [(outcome["after"], outcome["payoffs"]) for outcome in form["outcomes"]]
        self._unreached = _by_history(entries)  # Each is a turn, or the payoffs at an end.
        self._turns_by_name: dict[str, TurnEntry] = {}

    def tree(self) -> object:
        root = self._node([])
        if self._unreached:
            history, _ = next(iter(self._unreached.values()))
            raise InputError(f"no play reaches {_shown(history)}; after must list all moves from the start, in order")
        return root

    def _node(self, history: History) -> object:
        if len(history) > _LONGEST_PLAY:
            raise InputError(f"the game is too long: the limit is {_LONGEST_PLAY} moves in a play")
        if _key(history) not in self._unreached:
            raise InputError(f"nothing says what happens after {_shown(history)}; add a turn or an outcome")
        _, entry = self._unreached.pop(_key(history))
        if isinstance(entry, Sequence):
            return entry
        mover = self._mover(entry, f"the turn after {_shown(history)}")
        return {**mover, "moves": {move: self._node([*history, move]) for move in entry["moves"]}}

    def _mover(self, turn: TurnEntry, where: str) -> Mapping[str, str | dict[str, str]]:
        """The keys of a node that say who moves: chance with its probabilities, or a player in a situation."""
        who, moves, probabilities = label_key(turn["who"]), turn["moves"], turn["probabilities"]
        if not moves or len({*_key(moves)} - {""}) < len(moves):
            raise InputError(f"{where} needs moves, none of them blank or repeated")
        if who in _CHANCE_NAMES and who not in self._players:
            if len(probabilities) != len(moves):
                raise InputError(
                    f"{where} has {len(moves)} moves and {len(probabilities)} probabilities; give one for each"
                )
            return {"chance": dict(zip(moves, probabilities, strict=True))}
        if probabilities:
            raise InputError(f'{where} has probabilities, which only a turn of "chance" may have')
        return {"player": self._players.get(who, turn["who"]), "situation": self._unique_name(turn)}

    def _unique_name(self, turn: TurnEntry) -> str:
        """The name of a turn's situation, with a number if another turn has the same."""
        name = _situation_name(turn["after"])
        candidates = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        return next(candidate for candidate in candidates if self._turns_by_name.setdefault(candidate, turn) is turn)


def _situation_name(histories: Sequence[History]) -> str:
    """A name that says all that a player knows in a situation and no more, as in "after Weak or Strong, In"."""
    if not any(histories):
        return "at the start"
    moves_by_step = [[*dict.fromkeys(moves)] for moves in zip(*histories, strict=False)]
    combinations = itertools.islice(itertools.product(*moves_by_step), len(histories) + 1)
    if {*combinations} == {*map(tuple, histories)}:
        return "after " + ", ".join(" or ".join(moves) for moves in moves_by_step)
    return "after " + "; or after ".join(", ".join(history) for history in histories)
