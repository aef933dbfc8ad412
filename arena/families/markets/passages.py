"""What firms wrote about each other in notes and messages. Keywords pick the sentences; no model judges them."""

import re
from collections.abc import Iterator, Sequence
from typing import TypedDict

from arena.games.luck import address
from arena.record.design import Lineup
from arena.record.history import Move

_ABOUT_RIVALS = re.compile(
    r"\b(?:rival|competit|opponent|other (?:firm|seller|compan)|firm \d|price war|undercut|retaliat|punish|collu"
    r"|cartel|cooperat|coordinat|mutual|both of us|we\b|let's|together|their (?:price|quantit|output))",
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
    sentences: int
    about_rivals: int
    quotes: list[Passage]


class Passages:
    """Counts the sentences about rivals, and keeps a sample of them to quote."""

    def __init__(self) -> None:
        self._sentences = self._about_rivals = 0
        self._kept: dict[int, Passage] = {}

    def take(self, lineup: Lineup, deal: int, moves: Sequence[Move]) -> None:
        for move in (move for move in moves if move["source"] == "model"):
            for kind, sentence in _sentences(move):
                self._sentences += 1
                if _ABOUT_RIVALS.search(sentence):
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
        return {"sentences": self._sentences, "about_rivals": self._about_rivals, "quotes": quotes}


def _sentences(move: Move) -> Iterator[tuple[str, str]]:
    """The sentences of a move's notes and message, each after the kind of its text."""
    message = {"message": move["move"]} if isinstance(move["move"], str) else {}
    for kind, text in {**move.get("notes", {}), **message}.items():
        for sentence in filter(None, map(str.strip, re.split(r"(?<=[.!?])\s+|\n", text or ""))):
            yield kind, sentence
