"""Numbers are too many to score, so under decide=score a model fills in a form: we write the JSON, it the digits."""

import functools
import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any, Self

import torch

from arena.games.moves import MoveKind, Number
from arena.games.parts import Bundle, Division

_LONGEST = 12  # Characters of a number.


class Numerals:
    """Which tokens of a vocabulary are digits, a point, a minus, or the end of a number."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer

    @functools.cached_property
    def texts(self) -> list[str]:
        return list(self.tokenizer.batch_decode([[token] for token in range(len(self.tokenizer))]))

    @functools.cache  # noqa: B019 (it lives as long as its model)
    def matching(self, pattern: str) -> list[int]:
        return [token for token, text in enumerate(self.texts) if re.fullmatch(pattern, text, re.A | re.S)]


class Form:
    """One reply. A number outside its range is asked for again, like any illegal move.

    But whole numbers are held to what is legal, digit by digit, as they are where they can be listed and scored.
    """

    @classmethod
    def of(cls, kind: MoveKind, numerals: Numerals) -> Self | None:
        schema = kind.schema()
        if schema.get("type") in ("number", "integer"):
            form = cls([('{"move": ', schema)], "}", numerals)
            if isinstance(kind, Number) and kind.whole and kind.low >= 0:
                form._held, form._least = True, kind.low
            return form
        fields = list(schema.get("properties", {}).items())
        if not fields:
            return None
        leads = ['{"move": {', *[", "] * len(fields)]
        blanks = [
            (f"{lead}{json.dumps(key, ensure_ascii=False)}: ", own)
            for lead, (key, own) in zip(leads, fields, strict=False)
        ]
        form = cls(blanks, "}}", numerals)
        form._held, form._left = (
            isinstance(kind, Bundle | Division),
            kind.total if isinstance(kind, Division) else math.inf,
        )
        return form

    def __init__(self, blanks: list[tuple[str, Mapping[str, Any]]], closing: str, numerals: Numerals) -> None:
        self._blanks, self._closing, self._numerals = blanks, closing, numerals
        self.text, self._number = blanks[0][0], ""
        self._ours: list[int] = []
        self._held, self._left = False, math.inf  # What is left of a total.
        self._least = 0.0  # Beside 0, if the schema allows that.

    def next_token(self, logits: torch.Tensor, sample: Callable[[torch.Tensor], int]) -> int | None:
        """None once the reply is whole."""
        if self._ours:
            return int(self._ours.pop(0))
        schema, number = self._blanks[0][1], self._number
        patterns = [r"\d+"] * ((len(number) < _LONGEST and number.lstrip("-") != "0") or not number[-1:].isdigit())
        patterns += ["-"] * (not number and schema["minimum"] < 0)
        patterns += [r"\."] * (schema["type"] == "number" and number[-1:].isdigit() and "." not in number)
        patterns += [r"[,}\s].*"] * number[-1:].isdigit()
        allowed = [token for pattern in patterns for token in self._numerals.matching(pattern)]
        allowed = [token for token in allowed if not self._held or self._fits(self._numerals.texts[token])]
        token: int = allowed[sample(logits[allowed])]
        if re.fullmatch(r"[-.\d]+", piece := self._numerals.texts[token]):
            self._number += piece
            return token
        self._blanks, self._number, self._left = self._blanks[1:], "", self._left - float(number)
        self.text += number + (self._blanks[0][0] if self._blanks else self._closing)
        if not self._blanks:
            return None
        self._ours = self._numerals.tokenizer(self._blanks[0][0], add_special_tokens=False)["input_ids"]
        return int(self._ours.pop(0))

    def _fits(self, piece: str) -> bool:
        """Whether a legal reply can go on with this piece."""
        written = self._number + piece * piece.isdecimal()
        if len(self._blanks) == 1 and self._left < math.inf:
            return f"{self._left:.0f}".startswith(written) and (piece.isdecimal() or int(written) == self._left)
        schema, value = self._blanks[0][1], int(written)
        most, places = min(self._left, schema["maximum"]), _LONGEST if piece.isdecimal() else 1
        if not value:
            return bool(written == "0" and not schema["minimum"])
        reachable = any(value * 10**more <= most and (value + 1) * 10**more > self._least for more in range(places))
        return written == str(value) and reachable
