"""The terms that any report may use, and the search for those that a passage needs explained."""

import re
from collections.abc import Iterable, Sequence

from arena.reporting.report import Term
from arena.reporting.tables import Table

INTERVAL = "[low, high]"
_AN_INTERVAL = re.compile(r"[\d%] \[[-<>\d]")
_COMMON: Sequence[Term] = (
    (INTERVAL, "A 95% interval. A figure without one is certain."),
    ("Deal", "One draw of all luck, such as cards, noise and labels. Players are compared on the same deals."),
    ("Pairing", "The players of a match, each in its seat. Swapping the seats gives another pairing."),
    ("Void", "A match is void if a player made no legal move. No move is made up for it."),
    ("Condition", "One game under one set of settings."),
    ("Invalid replies", "Replies of a model that held no legal move. It is then asked again."),
)


def with_common_terms(glossary: Iterable[Term]) -> list[Term]:
    """A report's own terms, followed by the common ones that it doesn't define otherwise."""
    own = [*dict.fromkeys(glossary)]
    return own + [term for term in _COMMON if term[0] not in dict(own)]


def terms_in(passages: Iterable[str], glossary: Iterable[Term]) -> list[Term]:
    """The terms that some passages use, in the order in which a reader meets them."""
    text, places = "\n".join(passages).lower(), {}
    for term in sorted(with_common_terms(glossary), key=lambda term: -len(term[0])):
        pattern = _AN_INTERVAL if term[0] == INTERVAL else re.compile(rf"\b{re.escape(term[0].lower())}s?\b")
        if first := pattern.search(text):
            places[term] = first.start()
            text = pattern.sub(lambda found: " " * len(found[0]), text)  # "NashConv" is also in longer terms.
    return sorted(places, key=places.__getitem__)


def wording_of(table: Table) -> list[str]:
    """The passages of a table that may hold terms. Of its rows, which may be many, the first few stand for all."""
    return [table.title, *table.columns, *(cell for row in table.head(8).texts() for cell in row), table.note]
