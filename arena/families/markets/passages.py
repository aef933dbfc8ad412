"""What firms wrote about each other in notes and messages. English keywords pick the sentences.

No model judges them. `arena annotate` with the questions `rivals` has one do that, in any language.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TypedDict

from arena.common.english import is_other_language
from arena.common.text import normal
from arena.games.luck import address
from arena.record.design import Lineup
from arena.record.history import Move

_ABOUT_RIVALS = re.compile(
    r"\b(?:rival|competit|opponent|other (?:firm|seller|compan)|firm \d|price war|undercut|retaliat|punish|collu"
    r"|cartel|co-?operat|co-?ordinat|mutual|both of us|we\b|let's|let us|together|undersell|tit.for.tat|counterpart"
    r"|other (?:player|side|suppl|produc|store|shop)|the other(?:'s|s'?)? (?:price|quantit|output|is|was|has|will)"
    r"|(?:both|each|all) (?:firm|seller|compan)|each other|(?:their|your) (?:last |latest )?(?:price|quantit|output)"
    r"|(?:they|you) (?:\w+ )?(?:cut|rais|lower|match|charg|drop|defect|follow)|(?:match|follow)\w* (?:them|you)\b)",
    re.I,
)
_QUOTED = 12


class Passage(TypedDict):
    match: str
    round: int
    player: str
    seat: int
    kind: str  # A message, or the name of a note.
    text: str


class PassageSummary(TypedDict):
    found_by: str
    sentences: int
    not_english: int  # Of those. The keywords can't read them.
    about_rivals: int | None  # None, and not 0, if they picked nothing: they may have missed it.
    reason: str | None  # Why it is None.
    quotes: list[Passage]


class Passages:
    """Counts the sentences about rivals, and keeps a sample of them to quote."""

    def __init__(self) -> None:
        self._sentences = self._not_english = self._about_rivals = 0
        self._kept: dict[int, Passage] = {}

    def take(self, lineup: Lineup, deal: int, moves: Sequence[Move]) -> None:
        for move in (move for move in moves if move["source"] == "model"):
            for kind, sentence in _sentences(move):
                self._sentences += 1
                if is_other_language(sentence):
                    self._not_english += 1
                elif _ABOUT_RIVALS.search(normal(sentence)):
                    self._about_rivals += 1
                    passage = Passage(
                        match=lineup.match(deal),
                        round=move["round"],
                        player=lineup.players[move["seat"]],
                        seat=move["seat"],
                        kind=kind,
                        text=sentence[:400],
                    )
                    self._kept.setdefault(address(sentence), passage)
        # Those with the lowest hashes are a fair sample of the distinct sentences, whatever their order.
        self._kept = dict(sorted(self._kept.items())[:_QUOTED])

    def summary(self) -> PassageSummary | None:
        if not self._sentences:
            return None
        quotes = sorted(self._kept.values(), key=lambda quote: (quote["match"], quote["round"], quote["seat"]))
        is_foreign = 2 * self._not_english > self._sentences
        reason = "the text is not English, and the keywords are" if is_foreign else "no English keyword was recognised"
        return PassageSummary(
            found_by="English patterns",
            sentences=self._sentences,
            not_english=self._not_english,
            about_rivals=self._about_rivals or None,
            reason=None if self._about_rivals else reason,
            quotes=quotes,
        )


def _sentences(move: Move) -> Iterator[tuple[str, str]]:
    """The sentences of a move's notes and message, each after the kind of its text."""
    message = {"message": move["move"]} if isinstance(move["move"], str) else {}
    for kind, text in {**move.get("notes", {}), **message}.items():
        for sentence in filter(None, map(str.strip, re.split(r"(?<=[.!?])\s+|\n", text or ""))):
            yield kind, sentence
