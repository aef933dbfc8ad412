"""Read a reply: leave out its thinking, find its JSON, and take the move that it states."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from arena.common.text import normal
from arena.games import statements_of_format_1
from arena.games.phrasebook import ReplyError
from arena.games.statements import Readable, stated_move
from arena.games.thoughts import split_thinking

MAX_CHARACTERS = 20_000  # Of a longer reply, less its private thinking, the end is read.
_MAX_DEPTH = 20
_KEYS = ("move", "final_answer", "action", "answer", "choice", "decision")
_WRAPPER = re.compile(r'\{\s*"(?:response|result|output|answer|decision)"\s*:\s*(\{[^{}]*\})\s*\}', re.I)
_DECIMAL_COMMA = re.compile(r":\s*-?\d+,\d+\s*[,}]")
_POWER = re.compile(r"(?<=\d)[⁰¹²³⁴-⁹]")
_FENCE = re.compile(r"```(?:json)?\n?", re.I)
_LATEX_FONT = re.compile(r"\\(?:text|math)[a-z]*\{([^{}]*)\}")
_LATEX_MARK = re.compile(r"\\[()\[\]]|\\(?=\$)|\$(?![\d.])")
_NARROW = str.maketrans({"：": ": ", "，": ", ", "｛": "{", "｝": "}", "“": '"', "”": '"', "\t": " "})


class Pairs(list[tuple[Any, Any]]):
    """The keys and values of a JSON object, in order and with any repeats."""


class Format1Reply(str):
    """The text of a reply that a record of format 1 holds. It is read as it was when it was stored."""


def spoken(reply: str) -> str:
    """A reply without its private thinking."""
    is_old = isinstance(reply, Format1Reply)
    said = statements_of_format_1.without_thinking(reply) if is_old else split_thinking(reply)[1]
    return said.strip()[-MAX_CHARACTERS:]


def emphasis_marked(text: str) -> str:
    """Text with NUL in place of Markdown's marks of emphasis."""
    return re.sub(r"[*`]|(?<!\w)_+|_+(?!\w)", "\0", text)


def read_move(reply: str, kind: Readable) -> Any:
    """The one move that the reply states. Raises IllegalMoveError, with a reason fit to send back."""
    is_old, objects = isinstance(reply, Format1Reply), []
    text = normal(spoken(reply)) if is_old else _WRAPPER.sub(r"\1", normal(_POWER.sub(r"^\g<0>", spoken(reply))))
    for start, end, values in stated_values(text):
        objects += [(start, end, value) for value in (values if is_old else values + _other_values(text[start:end]))]
        text = text[:start] + " " * (end - start) + text[end:]  # Prose inside an object is not the answer.
    if is_old:
        return statements_of_format_1.stated_move(emphasis_marked(text), objects, kind)
    places = {at: len(_without_markup(text[:at])) for start, end, _ in objects for at in (start, end)}
    spans = [(places[start], places[end], value) for start, end, value in objects]
    return stated_move(_without_markup(text), spans, kind)


def _other_values(source: str) -> list[Any]:
    """The moves in an object that lacks the key "move": under a key such as "my_move", or a lone one such as "bid"."""
    fields = stated_fields(source)
    keys = [key for key in fields if re.fullmatch(r"(my|final)[ _]?move", key)]
    keys += [key for key in ("bid", "guess", "price", "offer") if [*fields] == [key]]
    return [] if "move" in fields else [fields[key] for key in keys]


def _without_markup(text: str) -> str:
    """The text without Markdown's emphasis, and LaTeX's fonts and marks of mathematics."""
    text = _LATEX_MARK.sub("", _LATEX_FONT.sub(r"\1", _LATEX_FONT.sub(r"\1", _FENCE.sub("", text))))
    return emphasis_marked(re.sub(r"(?<=\d) ?\* ?(?=[\d(])", "×", text)).replace("\0", "")


def stated_values(text: str) -> Iterator[tuple[int, int, list[Any]]]:
    """Each outermost JSON object, by position, with the values that it gives as the move."""
    for start, end in _objects(text):
        source = text[start:end]
        try:
            pairs = _pairs(source)
        except (ValueError, yaml.YAMLError, RecursionError):
            if re.search(r"""["']\s*:""", source):
                broken = re.search(r"""["']move["']\s*:""", source, re.I)
                yield start, end, [ReplyError("bad_json")] if broken else []
            continue
        if _DECIMAL_COMMA.search(source) and any(value == "" for _, value in pairs):
            yield start, end, [ReplyError("bad_json")]  # YAML would read 1,85 as 1, and a key 85.
        elif '""' in source or any(value != "" for _, value in pairs):  # "{Note: }" is prose.
            keyed = [(str(key).casefold().replace(" ", "_"), value) for key, value in pairs]
            best = next((key for key in _KEYS if key in dict(keyed)), None)
            yield start, end, [value for key, value in keyed if key == best]


def stated_fields(reply: str) -> dict[str, Any]:
    """The fields of a reply's JSON objects, by key in lower case. If a key is repeated, the last counts."""
    fields = {}
    for start, end in _objects(text := spoken(reply)):
        with contextlib.suppress(ValueError, yaml.YAMLError, RecursionError):
            fields.update({str(key).casefold(): value for key, value in _pairs(text[start:end])})
    return fields


def stated_mappings(reply: str, key: str) -> list[Pairs | None]:
    """Each mapping that a reply's JSON gives under a key, with its repeats, and with numbers as they were written.

    None stands for a value that is no mapping, or that can't be read. A reply that is one flat object and nothing else
    needs no key. There are none if each stands in the middle of a sentence, where it may be another's words.
    """
    text = _FENCE.sub("\n", spoken(reply)).strip()
    text = text if any(_objects(text)) else text.translate(_NARROW)
    mappings: list[Pairs | None] = []
    stands_alone = False
    for start, end in _objects(text):
        if (pairs := _nested_pairs(text[start:end])) is not None:
            given = [value if isinstance(value, Pairs) else None for name, value in pairs if _is_key(name, key)]
        else:
            given = [None] if re.search(rf"\b{key}\W?\s*:", text[start:end], re.I) else []
        beside = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
        stands_alone |= bool(given) and not all(re.search(r"\w", words) for words in beside)
        mappings += given
    if not mappings and text.startswith("{") and (pairs := _nested_pairs(text)):
        is_flat = all(isinstance(value, str) and not _is_key(name, "move") for name, value in pairs)
        return [pairs] if is_flat else []
    return mappings if stands_alone else []


def _is_key(name: Any, key: str) -> bool:
    return isinstance(name, str) and name.strip().casefold() == key


def _nested_pairs(source: str) -> Pairs | None:
    """An object's pairs at every depth, with numbers as text. None if it is no object, even in sloppy JSON."""

    def built(node: yaml.Node | None, depth: int = 0) -> Any:
        if isinstance(node, yaml.MappingNode) and depth < 2:
            return Pairs((built(name, 2), built(value, depth + 1)) for name, value in node.value)
        return node.value if isinstance(node, yaml.ScalarNode) else None

    value = None
    with contextlib.suppress(ValueError, yaml.YAMLError, RecursionError):
        try:
            value = json.loads(source, object_pairs_hook=Pairs, parse_float=str, parse_int=str, strict=False)
        except ValueError:
            value = built(yaml.compose(source.translate(_NARROW), yaml.BaseLoader))
    return value if isinstance(value, Pairs) else None


def _objects(text: str) -> Iterator[tuple[int, int]]:
    """The spans of outermost braces. One that opens like JSON and never closes runs to the end."""
    position = 0
    while opening := re.compile(r"""\{\s*["'“]?[\w ]+["'”]?\s*:""").search(text, position):
        depth, position = 0, len(text)
        for token in re.compile(r'"(?:[^"\\]|\\.)*"|[{}]', re.S).finditer(text, opening.start()):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if depth == 0 or depth > _MAX_DEPTH:
                position = token.end() if depth == 0 else len(text)
                break
        yield opening.start(), position


def _pairs(source: str) -> list[tuple[Any, Any]]:
    """An object's keys and values, repeats included. YAML reads the sloppier forms of JSON."""
    seen: list[list[tuple[Any, Any]]] = []

    def keep(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
        seen.append(pairs)
        return dict(pairs)

    try:
        json.loads(source, object_pairs_hook=keep, strict=False)
    except ValueError:
        node: Any = yaml.compose(re.sub("[“”]", '"', source), yaml.BaseLoader)
        build = yaml.BaseLoader("").construct_document
        return [(build(key), build(value)) for key, value in node.value]
    return seen[-1]
