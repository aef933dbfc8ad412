"""How the replies in records of format 1 were read.

Such a record holds replies, but not always what was made of them. Reading them by these rules gives back the moves and
the prompts of their runs, so nothing here may change. No new reply is read this way.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from arena.common.errors import IllegalMoveError
from arena.games.statements import Readable, Span, Statement, attempt, leading_value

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
_ASIDE = re.compile(r"\s*\([^()]*\)")
_LINE = re.compile(r"^.+$", re.M)
_CLAUSE_END = re.compile(r"[.!?;\n。](?!\d)|\b(?:so|therefore|thus|hence)\b|所以|因此", re.I)
_EXPLAINED = re.compile(r"[\"'”’」\])>]*\s*(?:[.!。)]*\s*$|[.!,;—–-]?\s*(?:because|since|as|因为)\b|[.!。]\s)", re.I)


def without_thinking(reply: str) -> str:
    return _THOUGHT_ENDS.sub("", _THINKING.sub("", reply))


def stated_move(marked: str, objects: Sequence[Span], kind: Readable) -> Any:
    """The one move that a text states. `marked` has blanks for its JSON `objects`, and NUL for emphasis."""
    statements = [Statement(start, end, attempt(kind, value), True) for start, end, value in objects]
    if any(character.isalnum() for character in marked):
        statements = _with_prose(statements, marked, kind)
    return _verdict(sorted(statements, key=lambda statement: statement.start), marked.replace("\0", ""))


def _with_prose(statements: list[Statement], marked: str, kind: Readable) -> list[Statement]:
    """Add the statements in prose. `marked` has NUL for Markdown's emphasis, which is dropped here."""

    def moved(position: int) -> int:
        return position - marked.count("\0", 0, position)

    text = marked.replace("\0", "")
    stated = [Statement(moved(json.start), moved(json.end), json.move, True) for json in statements]
    for tag in _TAGGED.finditer(text):
        stated.append(Statement(*tag.span(), attempt(kind, tag[1] or tag[2] or ""), True))
    for pattern in (_LABELLED, _FIRST_PERSON):
        for opening in pattern.finditer(text):
            clause = _CLAUSE_END.split(text[max(0, opening.start() - 300) : opening.start()])[-1]
            if not _SUPPOSED.search(clause):
                stated += _following(text, opening, kind, firm=pattern is _LABELLED)
    lines = [line for line in _LINE.finditer(text) if line[0].strip()]
    for line in lines[:1] + lines[1:][-1:]:
        if (led := leading_value(line[0][:500].lstrip("#> "), kind)) and _EXPLAINED.match(led[1]):
            alone = not any(character.isalnum() for character in led[1])
            numbered = isinstance(led[0], int | float) and led[1].startswith(". ")
            if alone or not (numbered or len(lines) > 1):
                stated.append(Statement(*line.span(), attempt(kind, led[0]), False))
    return stated


def _following(text: str, opening: re.Match[str], kind: Readable, firm: bool) -> Iterator[Statement]:
    """The statement, if any, that an opening such as "Answer:" or "I choose" begins."""
    tail = text[opening.end() : opening.end() + 500]
    aside = _ASIDE.match(tail)
    led = (leading_value(tail[aside.end() :], kind) if aside else None) or leading_value(tail, kind)
    if led is None:
        return
    value, rest = led
    end = opening.end() + len(tail) - len(rest)
    rest = rest.split("\n")[0]
    joined = _JOINED.match(rest)
    other = joined and leading_value(rest[joined.end() :], kind)
    if other and other[0] != value and not re.match(r" (?:is|would|pays|gives|was)\b", other[1]):
        yield Statement(opening.start(), end, IllegalMoveError("it names more than one move"), firm)
    elif not _HEDGED.match(rest):
        yield Statement(opening.start(), end, attempt(kind, value), firm)


def _verdict(statements: list[Statement], text: str) -> Any:
    if not statements:
        raise IllegalMoveError("it states no move")
    last = statements[-1]
    rivals = [statement for statement in statements if statement.move != last.move]
    if rivals:
        previous = rivals[-1]
        answers_remarks = last.is_firm and not any(rival.is_firm for rival in rivals)
        if not answers_remarks and not _FINAL.search(text, previous.end, max(previous.end, last.end)):
            raise IllegalMoveError("it names more than one move")
    if isinstance(last.move, IllegalMoveError):
        raise last.move
    if _RETRACTED.search(text[last.end :]):
        raise IllegalMoveError("it takes its move back")
    return last.move
