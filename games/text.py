"""How games put things into words: phrases by language, lists and quotations."""

import functools
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

# Control characters, line breaks, and the start of a chat template's token, such as <|im_end|> or [INST].
_UNSAFE = re.compile(r"[\x7f-\x9f\u2028\u2029]|<(?=[|｜/A-Za-z])|\[(?=/?[A-Z_]{4,}\])")
_SAFE_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@functools.cache
def wording(language: str, folder: Path = Path(__file__).parent) -> dict[str, Any]:
    """The phrases that a package keeps in `wording/LANGUAGE.yaml`."""
    return dict(yaml.load((folder / "wording" / f"{language}.yaml").read_bytes(), _SAFE_LOADER))


def phrase(language: str, key: str, /, **values: object) -> str:
    return str(wording(language)[key]).format(**values)


def series(language: str, conjunction: str, items: Iterable[str]) -> str:
    """A list in words, such as "a, b or c"."""
    *most, last = items
    words = wording(language)
    return f"{words['comma'].join(most)}{words[conjunction]}{last}" if most else last


def quoted(text: str) -> str:
    """Text on one line between quotes that it can't close, so that it can't pose as the rules."""
    escaped = json.dumps(text, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", escaped)
