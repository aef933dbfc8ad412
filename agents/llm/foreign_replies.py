"""Replies under a user's wording, put into a form that our reader knows.

That reader tells a move from a second thought, a quotation or a negation by English words. In a language that we don't
know, a move counts only if it ends the reply and has its line to itself.
"""

import re

from arena.common.errors import IllegalMoveError
from arena.common.text import normal
from arena.games.moves import MoveKind, Number
from arena.games.phrasebook import LANGUAGES, Phrasebook
from arena.games.replies import spoken, stated_values
from arena.games.statements import ANSWER_LABEL

_AROUND = " \t*_`#>\"'“”„‘’«»「」"
_AT_THE_END = f"{_AROUND}.。!"
_GROUPED = re.compile(r"(?<![\d.,])\d{1,3}[.,]\d{3}\b")  # Five, or five thousand?


def in_our_form(reply: str, kind: MoveKind, phrasebook: Phrasebook) -> str:
    """What is to be read of a whole reply. It is empty if the reply surely holds no move."""
    own_label = re.escape(normal(phrasebook.phrase("replies.answer_label")))
    if phrasebook.language in LANGUAGES:
        is_ours = own_label in ("Answer", "答案")
        return reply if is_ours else re.sub(rf"(?im)^[ *#>]*{own_label}[ *]*[:：]", "Answer:", reply)
    said = re.sub(r"```(?:json)?", "", spoken(reply)).strip()
    label = re.compile(rf"[ *#>]*(?:{own_label}|{ANSWER_LABEL})[ *]*:", re.I)
    statement = _last_object(said, label) or _last_line(normal(said), label, kind)
    is_ambiguous = isinstance(kind, Number) and kind.high >= 1000 and _GROUPED.search(statement[statement.rfind(":") :])
    return "" if is_ambiguous else statement


def _last_object(said: str, label: re.Pattern[str]) -> str:
    for start, end, _ in stated_values(said):
        before = normal(said[:start].rpartition("\n")[2]).strip(" *`")
        if not said[end:].strip(_AT_THE_END) and (not before or label.fullmatch(before)):
            return said[start:end]
    return ""


def _last_line(said: str, label: re.Pattern[str], kind: MoveKind) -> str:
    """A move after a label; or one that is all of the reply."""
    line = said.rpartition("\n")[2]
    labelled = label.match(line)
    value = (line[labelled.end() :] if labelled else said).lstrip(_AROUND).rstrip(_AT_THE_END)
    try:
        kind.from_json(value)
    except IllegalMoveError:
        return f"Answer: {value}" if labelled and re.fullmatch(r"\w+", value) else ""  # So that it is told why.
    return f"Answer: {value}"
