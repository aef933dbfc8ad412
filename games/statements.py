"""Find the move that a reply states, accepting only what can't mean anything else.

A *statement* is a JSON object with a move, a tag, a labelled line ("Answer: J"), a whole sentence in the first person
("I will continue with J"), or a line that holds nothing but a move. A move that is merely mentioned is no statement.

A *firm* statement has the form of an answer and stands by itself. Any other could be a recap or a thought on the way.
The less firm a statement is, and the later it comes, the less may be said of other moves after it. Whatever is in
doubt is asked back, since a question is cheap and a wrong move is not.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from arena.common.errors import IllegalMoveError
from arena.games.phrasebook import ReplyError


class Readable(Protocol):
    def from_json(self, value: Any) -> Any:
        """The move that a JSON value names."""

    def lead(self, text: str) -> tuple[Any, str] | None:
        """The JSON value that this prose begins with, and the rest of the prose."""


@dataclass(frozen=True)
class Statement:
    start: int
    end: int
    move: Any  # Or the IllegalMoveError that says why it is none.
    is_firm: bool


Span = tuple[int, int, Any]  # Where a JSON object or a tag stands, and the value in it.

_LONGEST = 500  # Characters of a sentence that are looked at.
_MOST_AFTER = 4000  # Characters that may follow a statement that isn't firm.
_NOUN = r"(?:move|answer|choice|decision|action|pick|bid|guess|price|offer|vote|recommendation)"
# "Answer" and "choice" in other languages, perhaps after "my".
_FOREIGN_NOUN = (
    r"(?:(?:ma|mon|mi|meine|la mia|minha|mijn|мой) )?"
    r"(?:réponse|choix|respuesta|elección|antwort|wahl|risposta|scelta|resposta|escolha|antwoord|keuze|odpowiedź|cevap"
    r"|ответ|выбор|答え|回答|選択|답변?|선택|उत्तर|الإجابة|câu trả lời)(?: finale?)?"
)
ANSWER_LABEL = rf"{_FOREIGN_NOUN}|(?:final )?{_NOUN}"  # A pattern for what may stand before a colon and a move.
_TAG = re.compile(
    rf"<({_NOUN}|final_answer)>(?P<xml>[^<]*)</\1>|\\(?:boxed|fbox)\{{(?P<box>[^{{}}]*)\}}"
    r"|<\|begin_of_box\|>(?P<token>[^<]*)<\|end_of_box\|>",
    re.I,
)
_LABEL = re.compile(
    rf"\b(?:(?:my|the) )?(?:(?:final|best|next) )?[\"']?{_NOUN}[\"']?(?: (?:for|in) (?:this round|round \d+))? ?[:=]"
    rf"|\b(?:my (?:final |next )?{_NOUN}|(?:the )?final {_NOUN}|the answer)"
    r"(?: (?:for|in) this round)? (?:is|will be)\b:?"
    rf"|\b{_FOREIGN_NOUN} ?:|\[{_NOUN}\]:?|(?:我的|最终的?)?(?:答案|选择|决定|行动)(?:是:?|为:?|:)",
    re.I,
)
_FIRM_LABEL = re.compile(r"answer|\bfinal |\[|答案|最终", re.I)
_ADVERB = r"(?: (?:therefore|now|still|again|also|just))?"
_INTENT = (
    r"(?:'ll| will| shall|'m going to| am going to|(?:'ve| have)? (?:decided|chosen) to| (?:choose|decide|opt) to)"
)
_VERB = (
    r"(?:(?:continue|keep) (?:playing|choosing|with|to (?:play|choose))|choose|pick|select|play|bid|guess|offer"
    r"|recommend|take|contribute|go (?:with|for)|(?:opt|vote) for|(?:stick|stay) with|(?:stick|switch) to)"
)
_FIRST_PERSON = re.compile(
    rf"\bI(?:{_INTENT}|'d(?: like to)?| would(?: like to)?)?{_ADVERB} {_VERB}\b:?(?: to\b| play\b)*"
    rf"|\bI(?:(?:'m| am){_ADVERB} (?:choosing|picking|going with|sticking with)|(?:'ve| have) chosen)\b(?: to\b)?"
    rf"|\blet's {_VERB}\b|\bI{_INTENT}{_ADVERB}(?: continue to)?\b|我(?:会|将|要|决定)?(?:选择|选|出):?",
    re.I,
)
_MOVE_AS_VERB = re.compile(r"\bI(?= [a-z]{3})")  # As in "I fold."
# What may stand before a statement in its sentence: nothing, a connective, or a reason.
_INTRODUCTION = re.compile(
    r"[\s#>✅]*(?:(?:so|thus|therefore|hence|overall|okay|ok|alright|sure|now|I think|in conclusion|this (?:round|time)"
    r"|(?:for|in) (?:this|the first) round|(?:actually|wait|no|sorry)[,:]|所以|因此),? ?)*"
    r"(?:(?:given|based on|since|because|considering|as|to|in order to|after \w+ing|with that|for these)\b.*, "
    r"|.*[,;] (?:and )?(?:so|therefore|thus|hence),? "
    rf"|.*\b(?:(?:my|final) {_NOUN}|conclusion)(?: is)?:\s*|.*,(?:所以|因此))?",
    re.I | re.S,
)
_SUPPOSED = re.compile(
    r"\b(?:if|when|whenever|unless|whether|suppos\w+|assum\w+|maybe|perhaps|otherwise|later|(?:next|last) round"
    r"|example|e\.g|draft|not"
    r"|(?:they|he|she|opponent|rival|player)(?: \w+)? (?:think|expect|believe|guess|hope|say|said)\w*)\b"
    r"|如果|假如|假设|若",
    re.I,
)
_QUOTING = re.compile(
    r"^\W*(?:if|when|suppose)\b|\b(?:example|draft|such as|like|replied|answered|said|wrote|sent|me to \w+"
    r"|(?:could|might|would) (?:reply|say|answer|send))\W*$|\b(?:opponent|rival|they)\b[^,;:]*$",
    re.I,
)
# What may follow the move in its sentence: a word on when, and then a reason.
_WHEN = re.compile(
    r"(?: ?»)?[\"'”’」\])>]*(?: (?:(?:for |in )?(?:this|the first) (?:round|time|turn)|for round \d+|again|here|now|too"
    rf"|as my (?:final |first )?{_NOUN}))*",
    re.I,
)
_COMPARISON = re.compile(r"[\s,;:(—–-]*(?:because|since|as (?:it|this|they|I)\b|rather than|instead of|因为)", re.I)
_PURPOSE = re.compile(
    r",? (?:in order to|to (?!(?:me|my\w*|you\w*|the\w*|him|her|an?|player)\b)(?=[a-z])|which )", re.I
)
_TURN = re.compile(r"\b(?:but|then|so|unless|only if|probability)\b|\?", re.I)
_CORRECTION = re.compile(
    r"\b(?:wait|actually|hmm+|instead|correction|sorry|scratch that|on second thoughts?|on reflection|reconsider\w*"
    r"|chang\w+ my|final(?:ly)?)\b|最终|等等",
    re.I,
)
_SECOND_THOUGHT = re.compile(
    rf"{_CORRECTION.pattern}|\b(?:oops|edit|mean[t]?|switch\w*|however|but|though|better|prefer|it is|rather)\b", re.I
)
_RETRACTION = re.compile(r"\W*(?:no\b(?! \w)|wait\b|actually\b|scratch that|on second thought)|[^\w\n]*\?", re.I)
_FILLER = re.compile(r"(?:[\s\"'“”‘’「」«\[(<:-]|(?<![\w])(?:option|to play|to)\b|选项)*?", re.I)
_OWN_HEADING = re.compile(rf"(?:^\W*|\b(?:my|final) ){_NOUN}\s*$", re.I)
_ASIDE = re.compile(r"\s*\([^()]*\)")
_SENTENCE_END = re.compile(r"[.!?](?!\w)|。|(?<!:)(?<!:\n)\n")
_WORD_START = re.compile(r"(?<![A-Za-z0-9_.'])\S")


def attempt(kind: Readable, value: Any) -> Any:
    """The move that a JSON value names, or the IllegalMoveError that says why it names none."""
    try:
        return value if isinstance(value, IllegalMoveError) else kind.from_json(value)
    except IllegalMoveError as error:
        return error


def leading_value(text: str, kind: Readable) -> tuple[Any, str] | None:
    """The value that a text begins with, past quotes, brackets and words such as "option"; and the rest of the text."""
    for skip in range(min(len(text), 24)):
        if _FILLER.fullmatch(text, 0, skip) and (led := kind.lead(text[skip:])):
            return led
    return None


def stated_move(text: str, objects: Sequence[Span], kind: Readable) -> Any:
    """The one move that a text states. Its JSON `objects` have been blanked. Raises IllegalMoveError."""
    tags = [(*tag.span(), tag["xml"] or tag["box"] or tag["token"] or "") for tag in _TAG.finditer(text)]
    statements = [*_enclosed(text, [*objects, *tags], kind), *_in_sentences(text, kind), *_bare(text, kind)]
    if not statements:
        raise ReplyError("no_move")
    statements.sort(key=lambda statement: (statement.start, statement.end))
    last = statements[-1]
    for earlier in statements:
        is_overruled = (last.is_firm and not earlier.is_firm) or _CORRECTION.search(text, earlier.end, last.end)
        if earlier.move != last.move and earlier is not last and not is_overruled:
            raise ReplyError("two_moves")
    if isinstance(last.move, IllegalMoveError):
        raise last.move
    _check_what_follows(text, last, statements, kind)
    return last.move


def _check_what_follows(text: str, last: Statement, statements: Sequence[Statement], kind: Readable) -> None:
    after = text[last.end :]
    if _RETRACTION.match(after):
        raise ReplyError("taken_back")
    is_firm = any(statement.is_firm and statement.move == last.move for statement in statements)
    opens = _opens(text, last)
    if is_firm and opens and not _SECOND_THOUGHT.search(after):
        return
    # After the opening or a firm statement, a sentence may compare its move with another.
    sentences = [_named(sentence, kind) for sentence in _SENTENCE_END.split(after[:_MOST_AFTER])]
    doubtful = (named for named in sentences if not ((is_firm or opens) and last.move in named))
    if len(after.strip()) > _MOST_AFTER or any(move != last.move for named in doubtful for move in named):
        raise ReplyError("another_move")


def _enclosed(text: str, spans: Sequence[Span], kind: Readable) -> Iterator[Statement]:
    """The statements in JSON and in tags. In the midst of a sentence, one may be a quotation."""
    for start, end, value in spans:
        move = attempt(kind, value)
        if isinstance(move, IllegalMoveError) and isinstance(value, list) and len(value) == 1:
            move = attempt(kind, value[0])
        before = _sentence_before(text, start)
        begins_line = not _has_words(before.rpartition("\n")[2])
        if _QUOTING.search(before):
            move = ReplyError("only_supposed")
        yield Statement(start, end, move, begins_line or not _has_words(text[end:]))


def _in_sentences(text: str, kind: Readable) -> Iterator[Statement]:
    """The statements that are whole sentences, with a label or in the first person."""
    for pattern in (_LABEL, _FIRST_PERSON, _MOVE_AS_VERB):
        for opening in pattern.finditer(text):
            before = _sentence_before(text, opening.start())
            is_firm = pattern is _LABEL and bool(_FIRM_LABEL.search(opening[0]))
            if pattern is _LABEL:  # It may be the last item of a list.
                before = re.sub(r"^[\s-]*(?:\d+\. )?", "", before.rpartition("\n")[2] if is_firm else before)
            if _SUPPOSED.search(before) or not _INTRODUCTION.fullmatch(before):
                continue
            statement = _statement_from(text, opening.start(), opening.end(), kind, is_firm)
            if statement and (is_firm or _is_well_placed(text, statement, pattern)):
                yield statement


def _is_well_placed(text: str, statement: Statement, pattern: re.Pattern[str]) -> bool:
    """Whether a statement stands where a verdict does. In the midst of a reply, it may be a recap or a case."""
    before, after = text[: statement.start], text[statement.end :]
    if pattern is _LABEL:
        return not (_has_words(before.rpartition("\n")[0]) and _has_words(after.partition("\n")[2]))
    if pattern is _MOVE_AS_VERB:  # The present tense may describe a habit.
        return not _has_words(after)
    return _opens(text, statement) or sum(map(_has_words, _SENTENCE_END.split(after))) < 2


def _opens(text: str, statement: Statement) -> bool:
    """Whether a statement is in the first sentence."""
    return not _has_words(text[: statement.start - len(_sentence_before(text, statement.start))])


def _bare(text: str, kind: Readable) -> Iterator[Statement]:
    """The statements that are a move by itself, as the first sentence or the last line."""
    lines = [line for line in re.finditer(r"(?m)^[#> ]*+(\S.*)$", text) if line[1].strip("-=`")]
    for line in lines[:1] + lines[1:][-1:]:
        before = _sentence_before(text, line.start())
        is_listed = line is not lines[0] and leading_value(lines[-2][1][:_LONGEST], kind) and len(lines[-2][1]) < 25
        is_captioned = (
            line is not lines[0] and lines[-2][1].rstrip()[-1].isalpha() and not _OWN_HEADING.search(lines[-2][1])
        )
        if is_listed or is_captioned or re.match(r"\d+[.)] +\w|- ", line[1]) or not _INTRODUCTION.fullmatch(before):
            continue
        statement = _statement_from(text, line.start(), line.start(1), kind, False)
        if statement and (line is lines[0] or not _has_words(text[statement.end :])):
            yield statement


def _statement_from(text: str, start: int, at: int, kind: Readable, is_firm: bool) -> Statement | None:
    """The statement whose move should come `at` a place. If its sentence goes on in another way, it is none."""
    tail = text[at : at + _LONGEST]
    aside = _ASIDE.match(tail) if at > start else None
    led = (leading_value(tail[aside.end() :], kind) if aside else None) or leading_value(tail, kind)
    if led is None:
        return None
    move, position = attempt(kind, led[0]), at + len(tail) - len(led[1])
    ending = re.compile(r"[.!。](?!\w)|。|\n|\Z").search(text, position)
    assert ending is not None
    is_a_bound = re.search(r"<\s*[\d$]", tail[: len(tail) - len(led[1])]) and not led[1].lstrip().startswith(">")
    if not is_a_bound and _ends_plainly(text[position : ending.start()], move, kind):
        return Statement(start, ending.start(), move, is_firm)
    doubt = ReplyError("more_than_a_move")
    return Statement(start, ending.start(), doubt, False) if is_firm else None


def _ends_plainly(rest: str, move: Any, kind: Readable) -> bool:
    """Whether the rest of a sentence leaves its move as it is: no sum, condition or alternative."""
    when = _WHEN.match(rest)
    rest = rest[when.end() if when else 0 :].rstrip()
    if _TURN.search(rest):
        return False
    if _COMPARISON.match(rest):
        return True
    if _PURPOSE.match(rest) or re.fullmatch(r" ?\([^\W\d][^()\d]*\)", rest):
        return not _SUPPOSED.search(rest) and all(other == move for other in _named(rest, kind))
    return not re.search(r"[\w?%+×/^]", rest)


def _named(text: str, kind: Readable) -> list[Any]:
    """The moves that a text mentions, legal or not."""
    text = text[:_MOST_AFTER]
    leads = (kind.lead(text[word.start() : word.start() + _LONGEST]) for word in _WORD_START.finditer(text))
    return [attempt(kind, led[0]) for led in leads if led]


def _sentence_before(text: str, position: int) -> str:
    """The part of its sentence that precedes a place. A line that ends in a colon belongs to the next sentence."""
    return _SENTENCE_END.split(text[max(0, position - _LONGEST) : position])[-1]


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
