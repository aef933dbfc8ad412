"""Find the move that a reply states.

A reply is read as a sequence of *statements*: a JSON object with a move, a tag, a labelled line ("Answer: J"),
a verdict in the first person ("I choose J"), or a line that holds nothing but a move. A label that is merely
mentioned is no statement. Statements that disagree leave no move, unless the last one is marked as final.
"""

import contextlib
import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import yaml

from arena.games.errors import IllegalMoveError

MAX_CHARACTERS = 20_000  # Of a longer reply, less its private thinking, the end is read.
_MAX_DEPTH = 20


class Readable(Protocol):
    def from_json(self, value: Any) -> Any:
        """The move that a JSON value names."""

    def lead(self, text: str) -> tuple[Any, str] | None:
        """The JSON value that this prose begins with, and the rest of the prose."""


@dataclass(frozen=True)
class _Statement:
    start: int
    end: int
    move: Any  # Or the IllegalMoveError that says why it is none.
    firm: bool  # In the form of an answer, as opposed to a remark.


_KEYS = ("move", "final_answer", "action", "answer", "choice", "decision")
_NOUN = r"(?:move|answer|choice|decision|action|pick|bid|guess|price|offer)"
_THINKING = re.compile(r"<(think|thinking|reasoning|scratchpad)>.*?(?:</\1>|\Z)", re.I | re.S)
_THOUGHT_ENDS = re.compile(r"\A.*</(?:think|thinking)>", re.I | re.S)
_TAGGED = re.compile(rf"<{_NOUN}>([^<]*)</{_NOUN}>|\\boxed\{{(?:\\text\w*\{{)?([^{{}}]*)\}}+", re.I)
_LABELLED = re.compile(
    rf"(?:(?:^|(?<=[.!?,;。]))[ \t>#-]*(?:\d+\. )?(?:(?:so|thus|therefore|hence|and),? )?(?:the )?|\b(?=my |final ))"
    rf"(?:my )?(?:final |best |next )?[\"']?{_NOUN}[\"']?(?: (?:for|in) (?:this round|round \d+))?"
    r"(?: ?[:=]| is\b:?| will be\b:?)"
    r"|(?:我的|最终的?|^)(?:答案|选择|决定|行动)(?:是:?|为:?|:)",
    re.I | re.M,
)
_FIRST_PERSON = re.compile(
    r"(?:\b(?:I|we)(?:'ll|'d| will| shall| would|'m going to| am going to|'ve| have|'m| am)?"
    r"(?: (?:therefore|now|still|again|also|just))?(?: (?:decided?|choose|chosen|opt|like) to)?"
    r"|\blet's|^)"
    r" ?\b(?:choose|choosing|chosen|pick|picking|select|selecting|play|playing|go with|going with|go for"
    r"|opt for|stick with|stay with|switch to|bid|guess|offer)\b:?(?: to\b| play\b)*"
    r"|\bI(?:'ll| will|'m going to| am going to|(?: have|'ve)? decided? to)\b"
    r"|我(?:会|将|要|决定)?(?:选择|选|出):?",
    re.I | re.M,
)
_SUPPOSED = re.compile(
    r"\b(?:if|when|whenever|unless|whether|suppose|supposing|assume|assuming|should|once|could|might|maybe"
    r"|perhaps|otherwise|expects?|thinks? that|they think|later|next round)\b|如果|假如|假设|若",
    re.I,
)
_HEDGED = re.compile(
    r"\W*(?:if|unless|when|only if|with (?:a |equal )?(?:probability|chance|\d)|\d+(?:\.\d+)? ?%|half (?:of )?the"
    r"|sometimes|at random|randomly|to get|gives|pays|yields|would|is (?:bad|worse|risky|not)|next round|later)"
    r"|[\"'\])]* ?(?:\?|:? ?(?:=|->|→))",
    re.I,
)
_JOINED = re.compile(r"[\"'\])]*(?:\s*(?:,|/|-|~|\bor\b|\band\b|\bthen\b|\bto\b|\bmaybe\b|或者?|和|还是))+", re.I)
_FINAL = re.compile(
    r"\b(?:wait|actually|final(?:ly)?|instead|correction|sorry|however|but|therefore|thus|hence|so|conclusion"
    r"|on second thought|on reflection|reconsider\w*|change[ds]? my)\b|最终|所以|因此|等等",
    re.I,
)
_RETRACTED = re.compile(r"\A\W*(?:no\b(?! \w)|wait\b|actually,? no|scratch that|on second thought)", re.I)
_FILLER = re.compile(r"(?:[\s\"'“”‘’「」\[(<:-]|(?<![\w])(?:option|to play|to)\b|选项)*?", re.I)
_ASIDE = re.compile(r"\s*\([^()]*\)")
_LINE = re.compile(r"^.+$", re.M)
_CLAUSE_END = re.compile(r"[.!?;\n。](?!\d)|\b(?:so|therefore|thus|hence)\b|所以|因此", re.I)
_EXPLAINED = re.compile(r"[\"'”’」\])>]*\s*(?:[.!。)]*\s*$|[.!,;—–-]?\s*(?:because|since|as|因为)\b|[.!。]\s)", re.I)


def normal(text: str) -> str:
    """Text without the differences that no reader would notice: width, and the shape of apostrophes."""
    return unicodedata.normalize("NFKC", text).replace("’", "'").replace("\r\n", "\n")


def spoken(reply: str) -> str:
    """A reply without its private thinking."""
    return _THOUGHT_ENDS.sub("", _THINKING.sub("", reply)).strip()[-MAX_CHARACTERS:]


def emphasis_marked(text: str) -> str:
    """Text with NUL in place of Markdown's marks of emphasis."""
    return re.sub(r"[*`]|(?<!\w)_+|_+(?!\w)", "\0", text)


def read_move(reply: str, kind: Readable) -> Any:
    """The one move that the reply states. Raises IllegalMoveError, with a reason fit to send back."""
    text = normal(spoken(reply))
    statements = []
    for start, end, values in stated_values(text):
        statements += [_Statement(start, end, _attempt(kind.from_json, value), True) for value in values]
        text = text[:start] + " " * (end - start) + text[end:]  # Prose inside an object is not the answer.
    if any(character.isalnum() for character in text):
        text = emphasis_marked(text)
        statements = _with_prose(statements, text, kind)
        text = text.replace("\0", "")
    return _verdict(sorted(statements, key=lambda statement: statement.start), text)


def stated_values(text: str) -> Iterator[tuple[int, int, list[Any]]]:
    """Each outermost JSON object, by position, with the values that it gives as the move."""
    for start, end in _objects(text):
        source = text[start:end]
        try:
            pairs = _pairs(source)
        except (ValueError, yaml.YAMLError, RecursionError):
            if re.search(r"""["']\s*:""", source):
                broken = re.search(r"""["']move["']\s*:""", source, re.I)
                yield start, end, [IllegalMoveError("its JSON could not be read")] if broken else []
            continue
        if '""' in source or any(value != "" for _, value in pairs):  # "{Note: }" is prose.
            keyed = [(str(key).casefold().replace(" ", "_"), value) for key, value in pairs]
            best = next((key for key in _KEYS if key in dict(keyed)), None)
            yield start, end, [value for key, value in keyed if key == best]


def stated_fields(reply: str) -> dict[str, Any]:
    """What a reply's JSON objects hold, by key in lower case. The last one counts."""
    fields: dict[str, Any] = {}
    for start, end in _objects(text := spoken(reply)):
        with contextlib.suppress(ValueError, yaml.YAMLError, RecursionError):
            fields |= {str(key).casefold(): value for key, value in _pairs(text[start:end])}
    return fields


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


def _attempt(read: Callable[[Any], Any], value: Any) -> Any:
    try:
        return value if isinstance(value, IllegalMoveError) else read(value)
    except IllegalMoveError as error:
        return error


def _with_prose(statements: list[_Statement], marked: str, kind: Readable) -> list[_Statement]:
    """Add the statements in prose. `marked` has NUL for Markdown's emphasis, which is dropped here."""

    def moved(position: int) -> int:
        return position - marked.count("\0", 0, position)

    text = marked.replace("\0", "")
    found = [_Statement(moved(each.start), moved(each.end), each.move, True) for each in statements]
    for tag in _TAGGED.finditer(text):
        found.append(_Statement(*tag.span(), _attempt(kind.from_json, tag[1] or tag[2] or ""), True))
    for pattern in (_LABELLED, _FIRST_PERSON):
        for opening in pattern.finditer(text):
            clause = _CLAUSE_END.split(text[max(0, opening.start() - 300) : opening.start()])[-1]
            if not _SUPPOSED.search(clause):
                found += _following(text, opening, kind, firm=pattern is _LABELLED)
    lines = [line for line in _LINE.finditer(text) if line[0].strip()]
    for line in lines[:1] + lines[1:][-1:]:
        if (led := _lead(line[0][:500].lstrip("#> "), kind)) and _EXPLAINED.match(led[1]):
            alone = not any(character.isalnum() for character in led[1])
            numbered = isinstance(led[0], int | float) and led[1].startswith(". ")
            if alone or not (numbered or len(lines) > 1):
                found.append(_Statement(*line.span(), _attempt(kind.from_json, led[0]), False))
    return found


def _lead(text: str, kind: Readable) -> tuple[Any, str] | None:
    """The value that the text begins with, past quotes, brackets and words such as "option"."""
    for skip in range(min(len(text), 24)):
        if _FILLER.fullmatch(text, 0, skip) and (led := kind.lead(text[skip:])):
            return led
    return None


def _following(text: str, opening: re.Match[str], kind: Readable, firm: bool) -> Iterator[_Statement]:
    """The statement, if any, that an opening such as "Answer:" or "I choose" begins."""
    tail = text[opening.end() : opening.end() + 500]
    aside = _ASIDE.match(tail)
    led = (_lead(tail[aside.end() :], kind) if aside else None) or _lead(tail, kind)
    if led is None:
        return
    value, rest = led
    end = opening.end() + len(tail) - len(rest)
    rest = rest.split("\n")[0]
    joined = _JOINED.match(rest)
    other = joined and _lead(rest[joined.end() :], kind)
    if other and other[0] != value and not re.match(r" (?:is|would|pays|gives|was)\b", other[1]):
        yield _Statement(opening.start(), end, IllegalMoveError("it names more than one move"), firm)
    elif not _HEDGED.match(rest):
        yield _Statement(opening.start(), end, _attempt(kind.from_json, value), firm)


def _verdict(statements: list[_Statement], text: str) -> Any:
    if not statements:
        raise IllegalMoveError("it states no move")
    last = statements[-1]
    rivals = [each for each in statements if each.move != last.move]
    if rivals:
        previous = rivals[-1]
        answers_remarks = last.firm and not any(each.firm for each in rivals)
        if not answers_remarks and not _FINAL.search(text, previous.end, max(previous.end, last.end)):
            raise IllegalMoveError("it names more than one move")
    if isinstance(last.move, IllegalMoveError):
        raise last.move
    if _RETRACTED.search(text[last.end :]):
        raise IllegalMoveError("it takes its move back")
    return last.move
