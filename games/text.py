"""How games put things into words: phrases by language, lists and quotations."""

import functools
import json
import re
import string
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from gymnasium import spaces
from numpy.typing import NDArray


@functools.cache
def wording(language: str, folder: Path = Path(__file__).parent) -> dict[str, Any]:
    """The phrases that a package keeps in `wording/LANGUAGE.yaml`."""
    phrases: dict[str, Any] = yaml.safe_load((folder / "wording" / f"{language}.yaml").read_bytes())
    return phrases


def phrase(language: str, key: str, **values: object) -> str:
    return str(wording(language)[key]).format(**values)


def series(language: str, conjunction: str, items: Iterable[str]) -> str:
    """A list in words, such as "a, b or c"."""
    *most, last = items
    words = wording(language)
    return f"{words['comma'].join(most)}{words[conjunction]}{last}" if most else last


def quoted(text: str) -> str:
    """Text on one line between quotes that it can't close, so that it can't pose as the rules."""
    escaped = json.dumps(text, ensure_ascii=False)
    escaped = re.sub("[\x7f-\x9f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", escaped)
    # Chat templates mark turns with tokens such as <|im_end|> or [INST], which count even inside quotes.
    return re.sub(r"<(?=[|｜/A-Za-z])|\[(?=/?[A-Z_]{4,}\])", lambda found: f"\\u{ord(found[0]):04x}", escaped)


class AnyText(spaces.Text):
    """A Gymnasium space that holds text in any script. Its samples are ASCII.

    It flattens to the first `flat_length` code points (by default all), each plus 1, and then zeros.
    """

    def __init__(self, max_length: int, flat_length: int | None = None) -> None:
        super().__init__(max_length, min_length=0, charset=string.ascii_letters + string.digits + " ")
        self.flat_length = max_length if flat_length is None else flat_length

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


@spaces.flatten.register(AnyText)
def _flatten(space: AnyText, text: str) -> NDArray[np.int32]:
    codes = [ord(character) + 1 for character in text[: space.flat_length]]
    return np.array(codes + [0] * (space.flat_length - len(codes)), np.int32)


spaces.unflatten.register(AnyText, lambda space, codes: "".join(chr(int(code) - 1) for code in codes if code))
spaces.flatdim.register(AnyText, lambda space: space.flat_length)
spaces.flatten_space.register(AnyText, lambda space: spaces.Box(0, sys.maxunicode + 1, (space.flat_length,), np.int32))
