"""Forms that an embedded model fills in under decide=score, where its answers are too many to score.

We write the JSON, and the model writes the digits or the names. It chooses among the tokens that suit the form.
"""

import functools
import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Self

import torch

from arena.agents.llm.short_answers import Names, Probability
from arena.games.moves import MoveKind, Number
from arena.games.parts import Bundle, Division

_LONGEST = 12  # Characters of a number.
_USUAL_NAME = 40  # Characters after which a name has to end, as soon as it is legal.
# A token within a name: no JSON, tag, control character or part of a character, and more than a space.
_OF_A_NAME = r' ?[^\s"\\<>{}\[\]\x00-\x1f\x7f-\x9f\u2000-\u200f\u2028-\u202f\u205f-\u206f\ufffd]{1,20}'

Sampler = Callable[[torch.Tensor], int]  # From logits to the index of the one that is taken.


class Numerals:
    """Which tokens of a vocabulary match a pattern: those that are digits, say, or the end of a number."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer

    @functools.cached_property
    def texts(self) -> list[str]:
        return list(self.tokenizer.batch_decode([[token] for token in range(len(self.tokenizer))]))

    @functools.cache  # noqa: B019 (it lives as long as its model)
    def matching(self, pattern: str) -> list[int]:
        return [token for token, text in enumerate(self.texts) if re.fullmatch(pattern, text, re.A | re.S)]

    def encoded(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False)["input_ids"])


class Form(ABC):
    """One reply that is being filled in."""

    text: str  # At first the opening that the model goes on from, and in the end the whole reply.

    @staticmethod
    def of(kind: MoveKind, numerals: Numerals) -> "Form | None":
        """The form for a kind of answer, if it has one."""
        if isinstance(kind, Names):
            return NamesForm(kind, numerals)
        if isinstance(kind, Probability):
            return ProbabilityForm(kind, numerals)
        return NumbersForm.for_kind(kind, numerals)

    @abstractmethod
    def next_token(self, logits: torch.Tensor, sample: Sampler) -> int | None:
        """The token that the reply goes on with, or None once it is whole."""


class NumbersForm(Form):
    """A number, or an object of numbers. One outside its range is asked for again, like any illegal move.

    But whole numbers are held to what is legal, digit by digit, as they are where they can be listed and scored.
    """

    @classmethod
    def for_kind(cls, kind: MoveKind, numerals: Numerals) -> Self | None:
        schema = kind.schema()
        if schema.get("type") in ("number", "integer"):
            form = cls([('{"move": ', schema)], "}", numerals)
            if isinstance(kind, Number) and kind.whole and kind.low >= 0:
                form._held, form._least = True, kind.low
            elif schema.get("minimum", 0) < 0:
                form.text = form.text.rstrip()  # The model writes the space: see `_first_token`.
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

    def next_token(self, logits: torch.Tensor, sample: Sampler) -> int | None:
        if self._ours:
            return int(self._ours.pop(0))
        if self.text.endswith(":"):
            return self._first_token(logits, sample)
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
        self._ours = self._numerals.encoded(self._blanks[0][0])
        return int(self._ours.pop(0))

    def _first_token(self, logits: torch.Tensor, sample: Sampler) -> int:
        """Most vocabularies join a minus to the space before it, so after a space of ours hardly a loss would come."""
        allowed = self._numerals.matching(r" ?(-|\d*)")
        token = allowed[sample(logits[allowed])]
        self.text, self._number = f"{self.text} ", self._numerals.texts[token].strip()
        return token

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


class NamesForm(Form):
    """A list of names. The model writes each, and can end it only when it is legal."""

    def __init__(self, kind: Names, numerals: Numerals) -> None:
        self._kind, self._numerals = kind, numerals
        self.text = '{"move": ["'
        self._names: list[str] = []
        self._tokens: list[int] = []  # Of the name that is being written.
        self._ours: list[int] = []

    def next_token(self, logits: torch.Tensor, sample: Sampler) -> int | None:
        if self._ours:
            return self._ours.pop(0)
        kind, numerals = self._kind, self._numerals
        name = numerals.tokenizer.decode(self._tokens).strip()
        is_legal = kind.objection(name, self._names) is None
        if (
            len(name) > 2 * _USUAL_NAME and not is_legal
        ):  # It is going nowhere. The reply is illegal, and is asked back.
            self.text = kind.write([*self._names, name])
            return None
        patterns = ['".*'] if is_legal else []
        if len(name) < _USUAL_NAME or not is_legal:
            ends_in_word = self._tokens and numerals.texts[self._tokens[-1]].strip()
            patterns += [_OF_A_NAME, " "] if ends_in_word else [_OF_A_NAME]
        allowed = [token for pattern in patterns for token in numerals.matching(pattern)]
        token = allowed[sample(logits[allowed])]
        if not numerals.texts[token].startswith('"'):
            self._tokens.append(token)
            return token
        self._names, self._tokens = [*self._names, name], []
        if len(self._names) == kind.count:
            self.text = kind.write(self._names)
            return None
        self._ours = numerals.encoded('", "')
        return self._ours.pop(0)


class ProbabilityForm(Form):
    """A probability as text, held to the legal spellings."""

    def __init__(self, kind: Probability, numerals: Numerals) -> None:
        self._spellings, self._numerals = kind.spellings, numerals
        self._beginnings = {text[: end + 1] for text in kind.spellings for end in range(len(text))}
        self.text, self._written = '{"move": "', ""

    def next_token(self, logits: torch.Tensor, sample: Sampler) -> int | None:
        texts, pieces = self._numerals.texts, self._numerals.matching(r"[\d./]+")
        allowed = [token for token in pieces if self._written + texts[token] in self._beginnings]
        if self._written in self._spellings:
            allowed += self._numerals.matching('".*')
        token = allowed[sample(logits[allowed])]
        if texts[token].startswith('"'):
            self.text += self._written + '"}'
            return None
        self._written += texts[token]
        return token
