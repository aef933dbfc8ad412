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
_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"?|[{}]')
_OF_A_GAME = re.compile(r"""\b(?:outcomes|tree|payoffs)["']?\s*:""", re.I)


def written_game(reply: str) -> Mapping[str, Any]:
    """Of several, the last: a model that corrects itself means its second thought."""
    text, fault = split_thinking(reply)[1].strip() + "\n", None
    for texts in (_FENCED.findall(text), [*_objects(text)], _BLOCK.findall(text), [text]):
        for each in filter(_OF_A_GAME.search, reversed(texts)):
            try:
                if found := _unwrapped(parse(each, "the game's text", literal=True)):
                    return found
            except ValueError as error:
                fault = fault or str(error)
                break
    raise InputError(fault or "the reply holds no JSON object with players and outcomes")


def _objects(text: str) -> Iterator[str]:
    """The outermost objects that begin like a game. One that is never closed runs to the end."""
    end = 0
    while opening := _OPENING.search(text, end):
        depth, end = 0, len(text)
        for token in _TOKEN.finditer(text, opening.start()):
            if not (depth := depth + (token[0] == "{") - (token[0] == "}")):
                end = token.end()
                break
        yield text[opening.start() : end]


def _unwrapped(value: Any) -> Mapping[str, Any] | None:
    if not isinstance(value, Mapping):
        return None
    keys = {label_key(key): own for key, own in value.items()}
    if keys.keys() & {"outcomes", "tree", "payoffs"}:
        return value
    inner = _unwrapped(keys.get("move") or keys.get("game"))
    return inner and {"assumed": keys.get("assumed"), **inner}
