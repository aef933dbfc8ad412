"""Forms that an embedded model fills in under decide=score, where its answers are too many to score.

We write the JSON, and the model writes the digits or the names. It chooses among the tokens that suit the form.
"""

import functools
import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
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
_Blank = tuple[str, Number]  # The text that leads up to a number, and the range of that number.


class Vocabulary:
    """A tokenizer's tokens as text, to be searched by pattern: for digits, say, or the end of a number."""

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
    def of(kind: MoveKind, vocabulary: Vocabulary) -> "Form | None":
        """The form for a kind of answer, if it has one."""
        if isinstance(kind, Names):
            return NamesForm(kind, vocabulary)
        if isinstance(kind, Probability):
            return ProbabilityForm(kind, vocabulary)
        return NumbersForm.for_kind(kind, vocabulary)

    @abstractmethod
    def next_token(self, logits: torch.Tensor, sample: Sampler) -> int | None:
        """The token that the reply goes on with, or None once it is whole."""


class NumbersForm(Form):
    """A form for a number, or an object of them. One outside its range is asked for again, like any illegal move.

    But whole numbers are held to what is legal, digit by digit, as they are where they can be listed and scored.
    """

    @classmethod
    def for_kind(cls, kind: MoveKind, vocabulary: Vocabulary) -> Self | None:
        schema = kind.schema()
        if schema.get("type") in ("number", "integer"):
            fields, closing = {'{"move": ': schema}, "}"
        else:
            fields, closing = {}, "}}"
            for key, field in schema.get("properties", {}).items():
                before = ", " if fields else '{"move": {'
                fields[f"{before}{json.dumps(key, ensure_ascii=False)}: "] = field
        blanks = [
            (lead, Number(field["minimum"], field.get("maximum", math.inf), whole=field["type"] != "number"))
            for lead, field in fields.items()
        ]
        return cls(kind, blanks, closing, vocabulary) if blanks else None

    def __init__(self, kind: MoveKind, blanks: Sequence[_Blank], closing: str, vocabulary: Vocabulary) -> None:
        self._blanks, self._closing, self._vocabulary = blanks, closing, vocabulary
        self.text, self._range = blanks[0]
        self._number = ""
        self._ours: list[int] = []  # Tokens that we have yet to write.
        self._held = isinstance(kind, Bundle | Division)
        self._left = kind.total if isinstance(kind, Division) else math.inf  # What is left of a total.
        self._least = 0.0  # Beside 0, if the schema allows that.
        if isinstance(kind, Number) and kind.whole and kind.low >= 0:
            self._held, self._least = True, kind.low
        elif closing == "}" and self._range.low < 0:
            self.text = self.text.rstrip()  # The model writes the space: see `_first_token`.

    def next_token(self, logits: torch.Tensor, sample: Sampler) -> int | None:
        if self._ours:
            return self._ours.pop(0)
        if self.text.endswith(":"):
            return self._first_token(logits, sample)
        number = self._number
        ends_in_digit = number[-1:].isdigit()
        may_follow = {
            r"\d+": not ends_in_digit or (len(number) < _LONGEST and number.lstrip("-") != "0"),
            "-": not number and self._range.low < 0,
            r"\.": ends_in_digit and not self._range.whole and "." not in number,
            r"[,}\s].*": ends_in_digit,
        }
        allowed = [token for pattern, may in may_follow.items() if may for token in self._vocabulary.matching(pattern)]
        allowed = [token for token in allowed if not self._held or self._fits(self._vocabulary.texts[token])]
        token: int = allowed[sample(logits[allowed])]
        if re.fullmatch(r"[-.\d]+", piece := self._vocabulary.texts[token]):
            self._number += piece
            return token
        self._blanks, self._number = self._blanks[1:], ""
        self._left -= float(number)
        if not self._blanks:
            self.text += number + self._closing
            return None
        lead, self._range = self._blanks[0]
        self.text += number + lead
        self._ours = self._vocabulary.encoded(lead)
        return self._ours.pop(0)

    def _first_token(self, logits: torch.Tensor, sample: Sampler) -> int:
        """The start of a number that may be negative, space included: most vocabularies join a minus to its space."""
        allowed = self._vocabulary.matching(r" ?(-|\d*)")
        token = allowed[sample(logits[allowed])]
        self.text, self._number = f"{self.text} ", self._vocabulary.texts[token].strip()
        return token

    def _fits(self, piece: str) -> bool:
        """Whether a legal reply can go on with this piece."""
        written = self._number + piece if piece.isdecimal() else self._number
        if len(self._blanks) == 1 and self._left < math.inf:
            return f"{self._left:.0f}".startswith(written) and (piece.isdecimal() or int(written) == self._left)
        if not (value := int(written)):
            return written == "0" and not self._range.low
        most = min(self._left, self._range.high)
        places = _LONGEST if piece.isdecimal() else 1
        reachable = any(value * 10**more <= most and (value + 1) * 10**more > self._least for more in range(places))
        return written == str(value) and reachable


class NamesForm(Form):
    """A form for a list of names. The model writes each, and can end it only when it is legal."""

    def __init__(self, kind: Names, vocabulary: Vocabulary) -> None:
        self._kind, self._vocabulary = kind, vocabulary
        self.text = '{"move": ["'
        self._names: list[str] = []
        self._tokens: list[int] = []  # Of the name that is being written.
        self._ours: list[int] = []

    def next_token(self, logits: torch.Tensor, sample: Sampler) -> int | None:
        if self._ours:
            return self._ours.pop(0)
        kind, vocabulary = self._kind, self._vocabulary
        name = vocabulary.tokenizer.decode(self._tokens).strip()
        is_legal = kind.objection(name, self._names) is None
        if len(name) > 2 * _USUAL_NAME and not is_legal:  # It is going nowhere, so the reply will be asked back.
            self.text = kind.write([*self._names, name])
            return None
        patterns = ['".*'] if is_legal else []
        if len(name) < _USUAL_NAME or not is_legal:
            ends_in_word = self._tokens and vocabulary.texts[self._tokens[-1]].strip()
            patterns += [_OF_A_NAME, " "] if ends_in_word else [_OF_A_NAME]
        allowed = [token for pattern in patterns for token in vocabulary.matching(pattern)]
        token = allowed[sample(logits[allowed])]
        if not vocabulary.texts[token].startswith('"'):
            self._tokens.append(token)
            return token
        self._names, self._tokens = [*self._names, name], []
        if len(self._names) == kind.count:
            self.text = kind.write(self._names)
            return None
        self._ours = vocabulary.encoded('", "')
        return self._ours.pop(0)


class ProbabilityForm(Form):
    """A form for a probability as text, held to the legal spellings."""

    def __init__(self, kind: Probability, vocabulary: Vocabulary) -> None:
        self._spellings, self._vocabulary = kind.spellings, vocabulary
        self._beginnings = {text[: end + 1] for text in kind.spellings for end in range(len(text))}
        self.text, self._written = '{"move": "', ""

    def next_token(self, logits: torch.Tensor, sample: Sampler) -> int | None:
        texts, pieces = self._vocabulary.texts, self._vocabulary.matching(r"[\d./]+")
        allowed = [token for token in pieces if self._written + texts[token] in self._beginnings]
        if self._written in self._spellings:
            allowed += self._vocabulary.matching('".*')
        token = allowed[sample(logits[allowed])]
        if texts[token].startswith('"'):
            self.text += self._written + '"}'
            return None
        self._written += texts[token]
        return token
