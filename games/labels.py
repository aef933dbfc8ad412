"""Tell labels apart in a reply.

A reply is read without regard to case, spacing, width or Markdown's emphasis. Labels that differ in nothing else,
such as the chess moves Bxc3 and bxc3, are *twins*. A twin must be spelled exactly, or the reply is asked back.
"""

import functools
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from arena.common.errors import IllegalMoveError, InputError, brief
from arena.common.text import normal
from arena.games.phrasebook import ReplyError
from arena.games.replies import emphasis_marked, spoken, stated_values
from arena.games.text import quoted

_LATIN = "A-Za-z0-9_À-ɏ"
_EMPHASISED = re.compile(r"(?<![\w*])(\*\*|\*|`|__|_)(?=\S)(.{1,500}?)\1(?![*_])")


def label_key(label: str) -> str:
    """A label without its case, spacing and width."""
    return " ".join(normal(label).casefold().split())


def require_distinct(labels: Sequence[Any], what: str) -> None:
    """Refuse labels that are the very same, since no reply could say which it means."""
    if len(set(labels)) < len(labels):
        ((repeated, _),) = Counter(labels).most_common(1)
        raise InputError(
            f"two {what} have the label {brief(repeated)}, so no reply could tell them apart; give each its own"
        )


@functools.lru_cache(maxsize=1024)
def twins(labels: tuple[str, ...]) -> frozenset[str]:
    """The labels that differ from another of them only in case, spacing or width."""
    counts = Counter(map(label_key, labels))
    return frozenset(label for label in labels if counts[label_key(label)] > 1)


def ambiguous(written: Any, labels: Sequence[str]) -> IllegalMoveError:
    """The error that is sent back for a reply that may mean any of these labels."""
    *some, last = map(quoted, labels)
    return ReplyError("ambiguous", value=brief(written), some=", ".join(some), last=last)


def first_named(text: str, labels: Iterable[str]) -> str | None:
    """The first of these labels that stands in a text as a word. The J of "J'ai" doesn't."""
    text = normal(text)
    for label in labels:
        if re.search(rf"(?<![{_LATIN}])(?<![{_LATIN}]['’]){re.escape(normal(label))}(?!['’]?[{_LATIN}])", text):
            return label
    return None


def escaped(reply: str, labels: tuple[str, ...]) -> str:
    """The reply with JSON's escapes in the quoted labels that reading would otherwise spoil."""
    for plain, safe in _escapes(labels):
        reply = type(reply)(reply.replace(plain, safe))  # A reply of format 1 stays one.
    return reply


@functools.lru_cache(maxsize=1024)
def _escapes(labels: tuple[str, ...]) -> list[tuple[str, str]]:
    """Pairs of a quoted label and its safe form, where reading would change its width or take it for thinking."""
    escapes = []
    for label in sorted(labels, key=len, reverse=True):  # A label that holds a quote may hold another label.
        plain = json.dumps(label, ensure_ascii=False)
        loses_width = label in twins(labels) and normal(label) != label
        if loses_width or normal(spoken(plain)) != json.dumps(normal(label), ensure_ascii=False):
            safe = json.dumps(label).replace("<", "\\u003c")
            escapes += [(plain, safe), (json.dumps(label), safe)]
    return escapes


def require_spelled_out(label: str, labels: tuple[str, ...], reply: str) -> None:
    """Ask back if a label was read from prose that holds a twin which reads the same: "A*" reads as "A"."""
    rivals = _lookalikes(labels).get(label)
    if not rivals:
        return
    said = spoken(reply)
    for _, _, values in stated_values(said):
        if any(value == label or (isinstance(value, list) and label in value) for value in values):
            return
    unemphasised = _EMPHASISED.sub(r"\2", said)
    for rival in rivals:
        # Marks at both ends of a label can't be told from emphasis.
        prose = said if _EMPHASISED.search(rival) else unemphasised
        if re.search(rf"(?<![A-Za-z0-9]){re.escape(rival.strip())}(?![A-Za-z0-9])", prose):
            raise ambiguous(label, [label, rival])


@functools.lru_cache(maxsize=1024)
def _lookalikes(labels: tuple[str, ...]) -> dict[str, list[str]]:
    """The twins of each label whose difference from it doesn't survive in prose."""
    as_read = {label: emphasis_marked(normal(label)).replace("\0", "").strip() for label in labels}
    groups: dict[str, list[str]] = {}
    for label in labels:
        groups.setdefault(label_key(as_read[label]), []).append(label)
    return {
        label: [twin for twin in group if twin != label and (as_read[twin], as_read[label]) != (twin, label)]
        for group in groups.values()
        for label in group
    }
