"""Lists and quotations in words."""

import json
import re
from collections.abc import Iterable

from arena.games.phrasebook import english

# Control characters, line breaks, and the start of a chat template's token, such as <|im_end|> or [INST].
_UNSAFE = re.compile(r"[\x7f-\x9f\u2028\u2029]|<(?=[|｜/A-Za-z])|\[(?=/?[A-Z_]{4,}\])")


def series(conjunction: str, items: Iterable[str]) -> str:
    """A list in English, such as "a, b or c"."""
    return english().series(conjunction, items)


def quoted(text: str) -> str:
    """Text on one line between quotes that it can't close, so that it can't pose as the rules."""
    escaped = json.dumps(text, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", escaped)
