"""The prompts in a record. Most repeat the one before and add a round, so each is stored as what it adds."""

import bisect
import contextlib
import sqlite3
import zlib
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

_WINDOW = 2**15  # As much of a dictionary as zlib looks at.
_RECENT = 3  # A seat may have several lines of prompts, as when it reasons in another's place.
_SEATS, _TEXTS = 4096, 256  # How many are remembered while writing, and while reading.


class _Prompt(NamedTuple):
    id: int
    text: str


class Prompts:
    """A prompt's parent is a recent one of the same seat in the same match, or else the first of that seat in any."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._recent: OrderedDict[Hashable, list[_Prompt]] = OrderedDict()
        self._texts: OrderedDict[int, str] = OrderedDict()

    def add(self, text: str, seat: Hashable, deal: int) -> int:
        """Store a prompt, within the caller's transaction, and return its id."""
        first, own = self._recent.pop(seat, []), self._recent.pop((seat, deal), [])
        candidates = [(_shared_length(text, each.text), each) for each in [*own, *first]]
        shared, parent = max(candidates, default=(0, None))
        packer = zlib.compressobj(zdict=_dictionary(parent.text if parent else "", shared))
        rest = packer.compress(text[shared:].encode()) + packer.flush()
        row = self._db.execute("INSERT INTO prompts VALUES (NULL, ?, ?, ?)", [parent and parent.id, shared, rest])
        prompt = _Prompt(row.lastrowid or 0, text)
        self._recent[seat], self._recent[seat, deal] = first or [prompt], [prompt, *own][:_RECENT]
        while len(self._recent) > _SEATS:
            self._recent.popitem(last=False)
        return prompt.id

    @contextlib.contextmanager
    def forgotten_on_error(self) -> Iterator[None]:
        """A prompt whose transaction failed can be no parent."""
        try:
            yield
        except BaseException:
            self._recent.clear()
            raise

    def text(self, id: int) -> str:
        chain, ancestor = list[tuple[int, int, bytes]](), id
        while ancestor and ancestor not in self._texts:
            row = self._db.execute("SELECT parent, shared, rest FROM prompts WHERE id = ?", [ancestor]).fetchone()
            if row is None or (row[0] or 0) >= ancestor:
                raise sqlite3.DatabaseError("a prompt is missing")
            chain.append((ancestor, row[1], row[2]))
            ancestor = row[0]
        text = self._texts[ancestor] if ancestor else ""
        for own, shared, rest in reversed(chain):
            text = text[:shared] + zlib.decompressobj(zdict=_dictionary(text, shared)).decompress(rest).decode()
            self._texts[own] = text
            if len(self._texts) > _TEXTS:
                self._texts.popitem(last=False)
        return text


def _shared_length(text: str, other: str) -> int:
    """Of the beginning that two texts have in common."""
    lengths = range(1, min(len(text), len(other)) + 1)
    return bisect.bisect(lengths, False, key=lambda length: not text.startswith(other[:length]))


def _dictionary(parent: str, shared: int) -> bytes:
    """What a prompt's rest is likely to repeat: the last rounds before it, and how its parent went on."""
    return parent[max(0, shared - 1000) :].encode()[:_WINDOW]
