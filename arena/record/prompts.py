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


class _StoredPrompt(NamedTuple):
    id: int
    text: str


class Prompts:
    """The table of prompts, in which each is stored as its difference from a parent.

    The parent is a recent prompt of the same seat in the same match, or else the first of that seat in any match.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._recent: OrderedDict[Hashable, list[_StoredPrompt]] = OrderedDict()
        self._texts: OrderedDict[int, str] = OrderedDict()

    def add(self, text: str, seat: Hashable, deal: int) -> int:
        """Store a prompt, within the caller's transaction, and return its id."""
        first, recent = self._recent.pop(seat, []), self._recent.pop((seat, deal), [])
        candidates = [(_shared_length(text, earlier.text), earlier) for earlier in [*recent, *first]]
        shared, parent = max(candidates, default=(0, None))
        packer = zlib.compressobj(zdict=_dictionary(parent.text if parent else "", shared))
        rest = packer.compress(text[shared:].encode()) + packer.flush()
        row = self._db.execute("INSERT INTO prompts VALUES (NULL, ?, ?, ?)", [parent and parent.id, shared, rest])
        prompt = _StoredPrompt(row.lastrowid or 0, text)
        self._recent[seat], self._recent[seat, deal] = first or [prompt], [prompt, *recent][:_RECENT]
        while len(self._recent) > _SEATS:
            self._recent.popitem(last=False)
        return prompt.id

    @contextlib.contextmanager
    def forgotten_on_error(self) -> Iterator[None]:
        """Forget the recent prompts if the block fails, since one whose transaction failed can be no parent."""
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
        for prompt_id, shared, rest in reversed(chain):
            text = text[:shared] + zlib.decompressobj(zdict=_dictionary(text, shared)).decompress(rest).decode()
            self._texts[prompt_id] = text
            if len(self._texts) > _TEXTS:
                self._texts.popitem(last=False)
        return text


def _shared_length(text: str, other: str) -> int:
    """The length of the beginning that two texts have in common."""
    lengths = range(1, min(len(text), len(other)) + 1)
    return bisect.bisect(lengths, False, key=lambda length: not text.startswith(other[:length]))


def _dictionary(parent: str, shared: int) -> bytes:
    """The text that a prompt's rest is likely to repeat: the last rounds before it, and how its parent went on."""
    return parent[max(0, shared - 1000) :].encode()[:_WINDOW]
