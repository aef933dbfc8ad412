"""Find the game in a reply, whatever stands around it. It is read as data, and nothing in it is run."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from arena.common.errors import InputError
from arena.formats.documents import parse
from arena.games.labels import label_key
from arena.games.thoughts import split_thinking

_KEYS = "name|players|turns|outcomes|assumed|actions|tree"
_FENCED = re.compile(r"```[\w ]*\n(.*?)```", re.S)
_BLOCK = re.compile(rf"^(?:{_KEYS}|payoffs):.*\n(?:(?:[a-z]+:.*|[ #-].*)?\n)*", re.M)
_OPENING = re.compile(rf"""\{{\s*["']?(?:(?:move|game|{_KEYS})["']?\s*:|payoffs["']?\s*:\s*\[\s*\[)""", re.I)
_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"?|[{}]')  # A string, in which braces don't count, or a brace.
_NESTING = {"{": 1, "}": -1}
_OF_A_GAME = re.compile(r"""\b(?:outcomes|tree|payoffs)["']?\s*:""", re.I)


def find_game(reply: str) -> Mapping[str, Any]:
    """The data of the game in a reply. Of several it is the last, since a model that corrects itself means that one.

    It looks in code fences, then JSON objects, then blocks of YAML, then the whole text. Raises InputError with a
    reason fit to send back.
    """
    text = split_thinking(reply)[1].strip() + "\n"
    parse_errors = []
    for passages in (_FENCED.findall(text), [*_objects(text)], _BLOCK.findall(text), [text]):
        for passage in filter(_OF_A_GAME.search, reversed(passages)):
            try:
                if game := _unwrapped(parse(passage, "the game's text", literal=True)):
                    return game
            except ValueError as error:
                parse_errors.append(str(error))
                break
    raise InputError(parse_errors[0] if parse_errors else "the reply holds no JSON object with players and outcomes")


def _objects(text: str) -> Iterator[str]:
    """The outermost objects that begin like a game. One that is never closed runs to the end."""
    end = 0
    while opening := _OPENING.search(text, end):
        depth = 0
        end = len(text)
        for token in _TOKEN.finditer(text, opening.start()):
            depth += _NESTING.get(token[0], 0)
            if depth == 0:
                end = token.end()
                break
        yield text[opening.start() : end]


def _unwrapped(value: Any) -> Mapping[str, Any] | None:
    """The game that a value is, or holds under "move" or "game". An `assumed` beside it is taken into it."""
    if not isinstance(value, Mapping):
        return None
    fields = {label_key(key): item for key, item in value.items()}
    if fields.keys() & {"outcomes", "tree", "payoffs"}:
        return value
    game = _unwrapped(fields.get("move") or fields.get("game"))
    return {"assumed": fields.get("assumed"), **game} if game else None
